"""Text on pictures."""

import textwrap
from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.render.colours import INK, PAPER, Colour

Rectangle = tuple[int, int, int, int]  # left, top, right, bottom

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_SHIFTS = np.array(
    sorted(
        product(range(-32, 33, 2), range(-12, 9)),
        key=lambda shift: 0.7 * abs(shift[0]) + (-shift[1] if shift[1] < 0 else 3 * shift[1]),
    )
)
"""The steps to the right and down by which a tag may move, the most welcome first."""


def _touches(places: NDArray, width: int, height: int, rectangles: Sequence[Rectangle]) -> NDArray[np.bool_]:
    """For each top left corner of a plate, whether it comes within three pixels of any rectangle."""
    borders, corners = np.reshape(rectangles, (-1, 4)), places[:, None]
    return ((corners < borders[:, 2:] + 3) & (borders[:, :2] - 3 < corners + np.array([width, height]))).all(2).any(1)


class Lettering:
    """Writes plates of text on an image, and keeps them off one another, and tags off what is `spared`."""

    def __init__(self, image: NDArray[np.uint8], line_height: float, spared: Sequence[Rectangle] = ()) -> None:
        self._image, self._line_height, self._spared = image, line_height, spared
        self._taken: list[Rectangle] = []

    def _measure(self, lines: Sequence[str], size: float) -> tuple[int, int, float, int]:
        """The plate's width and height, and the font's scale and stroke."""
        line_height = self._line_height * size
        scale, stroke = line_height / 40, max(round(line_height / 18), 1)
        width = max(cv2.getTextSize(line, _FONT, scale, stroke)[0][0] for line in lines)
        return round(width + line_height / 2), round(line_height * (len(lines) + 0.15)), scale, stroke

    def plate(self, lines: Sequence[str], left: int, top: int, colour: Colour, size: float = 1.0) -> Rectangle:
        width, height, scale, stroke = self._measure(lines, size)
        line_height = self._line_height * size
        cv2.rectangle(self._image, (left, top), (left + width, top + height), colour, cv2.FILLED)
        ink = INK if np.dot(colour, (0.3, 0.59, 0.11)) > 130 else PAPER
        for number, line in enumerate(lines):
            origin = (round(left + line_height / 4), round(top + line_height * (number + 0.8)))
            cv2.putText(self._image, line, origin, _FONT, scale, ink, stroke, cv2.LINE_AA)
        self._taken.append((left, top, left + width, top + height))
        return self._taken[-1]

    def tag(self, lines: Sequence[str], x: int, y: int, colour: Colour, size: float = 1.0) -> None:
        """A plate in the nearest free place above a point, with a line to it."""
        width, height, _, stroke = self._measure(lines, size)
        rows, columns = self._image.shape[:2]
        step = round(self._line_height * 0.6)
        wished = np.array([x - width // 2, y - height - step]) + step * _SHIFTS
        places = wished.clip(0).clip(None, (columns - width, rows - height))
        harm = 2 * _touches(places, width, height, self._taken) + _touches(places, width, height, self._spared)
        left, top = places[harm.argmin()].tolist()
        covered = [(slice(t, b + 1), slice(max(a, 0), r + 1)) for a, t, r, b in self._taken]
        plates = [self._image[area].copy() for area in covered]
        start = (min(max(x, left), left + width), min(max(y, top), top + height))
        cv2.line(self._image, start, (x, y), colour, stroke, cv2.LINE_AA)
        for area, plate in zip(covered, plates, strict=True):  # the line runs under earlier plates
            self._image[area] = plate
        self.plate(lines, left, top, colour, size)

    def banner(self, text: str, edge: int, colour: Colour, upwards: bool = False) -> int:
        """A wrapped text at the left, below a row or above it. Returns the row of its other edge."""
        lines = textwrap.wrap(text, int(self._image.shape[1] / self._line_height * 2.2) + 1)[:3]
        height = self._measure(lines, 1.0)[1]
        self.plate(lines, 0, edge - height if upwards else edge, colour)
        return edge - height if upwards else edge + height
