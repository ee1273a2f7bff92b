"""Measures and hardens an agent skill."""
