"""The demonstration and the starter project."""
