"""One line of `hats doctor`."""

from typing import NamedTuple


class Finding(NamedTuple):
    level: str  # ok, warning or error
    text: str
    remedy: str = ""
