"""The changes that `improve` can make to a rubric."""
