"""Closed forms, and the questions asked of them."""
