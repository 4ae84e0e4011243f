"""The lane that the ego is about to drive along, and points as seen from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hats.scene.ego_path import EgoPath

HALF_WIDTH = 1.5
"""Offsets are scaled so that every lane is this wide on each side. That takes out its slant, and errors of range."""

AHEAD = np.arange(81.0)
"""Metres ahead of `base_link` at which a lane is held."""

AGREEMENT_AT, AGREEMENT = 14, 1.0
"""A lane agrees with the ego's motion if, this far ahead, the two are within so many metres."""


@dataclass(frozen=True)
class Lane:
    """Arrays over `AHEAD`, in metres."""

    centres: NDArray[np.float64]  # to the left
    half_widths: NDArray[np.float64]  # across the vehicle, so a lane that turns away is wider
    doubts: NDArray[np.float64]  # the error to expect of a centre

    @classmethod
    def through(cls, ahead: NDArray, edges: NDArray, doubts: NDArray) -> "Lane":
        """From the left and right edge at a few distances. Past the last it runs straight on."""
        centres = edges.mean(axis=1)
        slope = (centres[-1] - centres[-3]) / (ahead[-1] - ahead[-3])
        return cls(
            np.interp(AHEAD, ahead, centres) + slope * (AHEAD - ahead[-1]).clip(0),
            np.interp(AHEAD, ahead, (edges[:, 0] - edges[:, 1]) / 2).clip(1.1, 4),
            np.interp(AHEAD, ahead, doubts),
        )

    def centre_at(self, ahead: ArrayLike) -> NDArray[np.float64]:
        return np.interp(np.asarray(ahead), AHEAD, self.centres)

    def half_width_at(self, ahead: ArrayLike) -> NDArray[np.float64]:
        return np.interp(np.asarray(ahead), AHEAD, self.half_widths)

    def offsets(self, ahead: NDArray, left: NDArray) -> NDArray[np.float64]:
        """How far points in `base_link` are to the left of its centre."""
        return (left - self.centre_at(ahead)) * (HALF_WIDTH / self.half_width_at(ahead))

    def lefts(self, ahead: NDArray, offsets: NDArray) -> NDArray[np.float64]:
        """The inverse of `offsets`."""
        return self.centre_at(ahead) + offsets * (self.half_width_at(ahead) / HALF_WIDTH)

    def checked_against(self, path: EgoPath) -> "Lane":
        """This lane if the ego is following it, since it shows bends that have not begun. Otherwise the ego's arc."""
        along = np.linspace(0, 2 * AHEAD[-1], 100)
        ahead, left = path.points(along).T
        centres = np.interp(AHEAD, ahead, left)
        if abs(centres[AGREEMENT_AT] - self.centres[AGREEMENT_AT]) <= AGREEMENT:
            return self
        return Lane(centres, np.interp(AHEAD, ahead, HALF_WIDTH / np.cos(path.headings(along))), self.doubts)
