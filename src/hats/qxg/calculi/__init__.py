"""The qualitative calculi. Each is one file, with the two names that `Calculus` lists."""

import importlib
import importlib.util
import pkgutil
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from hats.qxg.settings import QxgSettings
from hats.scene.errors import InputError

BUILT_IN = tuple(module.name for module in pkgutil.iter_modules(__path__))

SLACK = np.float32(5e-4)
"""Widens each boundary, so that rounding cannot move a pair that sits exactly on it when the world is turned."""

Column = NDArray[np.float32]


class Bodies(NamedTuple):
    """A frame's boxes, one array of N for each quantity. Axes are the world's, and the origin is the ego's centre."""

    x: Column
    y: Column
    cos: Column  # of the heading
    sin: Column
    half_length: Column
    half_width: Column
    vx: Column
    vy: Column


class Calculus(Protocol):
    RELATIONS: tuple[str, ...]  # at most 256 names

    def relate(self, bodies: Bodies, settings: QxgSettings, out: NDArray[np.uint8]) -> None:
        """Sets out[a, b] to the number of the relation that describes b in a's own frame."""


def name_of(choice: str) -> str:
    """What a calculus is called on an edge."""
    return Path(choice).stem


@cache
def load_calculus(choice: str) -> Calculus:
    """A built-in calculus by its name, or a user's by its file."""
    if choice in BUILT_IN:
        return cast(Calculus, importlib.import_module(f"{__name__}.{choice}"))
    path = Path(choice).expanduser()
    spec = importlib.util.spec_from_file_location(f"hats_calculus_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"parameter calculi has {choice!r}; choose from {', '.join(BUILT_IN)}, or give a .py file")
    if path.stem in (*BUILT_IN, "a", "b"):
        raise InputError(f"the calculus {path} needs another file name: an edge already has a {path.stem!r}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not (hasattr(module, "relate") and 0 < len(getattr(module, "RELATIONS", ())) <= 256):
        raise InputError(f"the calculus {path} must define relate() and 1 to 256 RELATIONS")
    return cast(Calculus, module)
