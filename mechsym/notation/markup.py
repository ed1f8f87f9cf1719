"""The only marks in a teacher's text: {name} for a parameter with its value, and $...$ for a formula."""

import re

# \name{...} is matched only to be passed over. A price opens no formula: "$5 and $6" has none.
MARKED = re.compile(
    r"\\[a-zA-Z]+\{[^{}]*\}|\{(?P<name>[^\W\d][\w']*)\}|\$(?P<formula>[^\s$](?:[^$]*[^\s$])?)\$(?!\d)"
)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffe\uffff]")


def plain(text: str) -> str:
    """Without the characters that no format can hold, or that would steer a terminal."""
    return _UNPRINTABLE.sub("", text)
