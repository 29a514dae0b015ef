"""Sources of entries."""
