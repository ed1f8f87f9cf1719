"""Judging a simulator's log by replay.

A log passes when some method and step, run on the stated physics, reproduce it to its own rounding. When none
does, edits of the physics are tried in the same way, and the edit that reproduces the log names the bug.
"""
