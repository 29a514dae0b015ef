"""What versions has a file had, and when did each arrive?"""
