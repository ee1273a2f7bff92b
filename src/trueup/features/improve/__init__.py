"""Revises a rubric without overfitting."""
