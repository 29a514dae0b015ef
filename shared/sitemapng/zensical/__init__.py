"""Zensical runs no plugins, so a `filesystem` provider plays the part of one after its build."""
