"""Writing results so that an interruption leaves nothing that looks whole, and nothing is overwritten unasked."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hats.scene.errors import InputError


def is_taken(path: Path) -> bool:
    """An empty folder counts as absent."""
    return path.exists() and (path.is_file() or any(path.iterdir()))


def refuse_existing(path: Path, overwrite: bool = False) -> None:
    """Call before long work, so that the refusal comes first."""
    if not overwrite and is_taken(path):
        raise InputError(f"{path} exists: choose another name, or pass --overwrite")


@contextmanager
def whole_or_nothing(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """A place to make a file or folder, which becomes `path` only if the block ends well.

    Overwriting a folder replaces the files of the same name, and leaves the user's other files in it alone.
    """
    refuse_existing(path, overwrite)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.partial-", dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        yield draft
        if draft.is_dir() and path.is_dir():
            shutil.copytree(draft, path, copy_function=shutil.move, dirs_exist_ok=True)
        else:
            draft.replace(path)
