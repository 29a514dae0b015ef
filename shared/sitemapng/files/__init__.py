"""Where entries wait, and how they become files."""
