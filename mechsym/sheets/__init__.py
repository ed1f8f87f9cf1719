"""Worksheets: one document tree, made from derivations, and its writers."""
