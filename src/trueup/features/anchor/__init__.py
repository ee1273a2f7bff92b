"""Anchors: a control's score with its evidence."""
