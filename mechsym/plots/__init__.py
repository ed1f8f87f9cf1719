"""Figures, animation and the live view."""
