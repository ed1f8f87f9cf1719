"""Output files appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mechsym.errors import MechsymError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path of the same name, which takes the place of `path` if the block succeeds."""
    target = Path(path)
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".mechsym-") as folder:
            draft = Path(folder, target.name)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise MechsymError(f"Cannot write {target}: {error.strerror or error}.") from error
