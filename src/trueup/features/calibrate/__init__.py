"""Measures a judge and its rubric against ground truth."""
