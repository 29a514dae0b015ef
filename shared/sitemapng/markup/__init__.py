"""Entries as XML, and what the pages for people share."""
