"""Compares two versions of a rubric."""
