"""Which files is a page made of?"""
