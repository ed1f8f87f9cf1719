"""Worksheets: one document tree and its writers."""
