"""The changes that can be made to a rubric."""
