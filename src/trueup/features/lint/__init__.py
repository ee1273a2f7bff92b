"""Finds faults in rubrics and anchors without a model."""
