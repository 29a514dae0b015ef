"""What earlier runs saw of each page."""
