"""Estimators over arrays. They know nothing of judges or files."""
