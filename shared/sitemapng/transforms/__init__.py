"""Changes to entries."""
