"""Work that is cached on an immutable object, and left behind when the object is pickled."""

from dataclasses import fields
from functools import cached_property
from typing import Any


class Memoised:
    """A base for frozen dataclasses. Other layers keep compiled code and solutions in `memo`."""

    @cached_property
    def memo(self) -> dict[Any, Any]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
