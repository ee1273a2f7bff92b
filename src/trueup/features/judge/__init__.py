"""Grades cases into a verdict table."""
