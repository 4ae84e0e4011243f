"""Tracked boxes to one frame of the graph: QXG-Builder, as a stream."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hats.qxg.calculi import Bodies, load_calculus, name_of
from hats.qxg.following import FIRST_NOISE, TRACK, follow
from hats.qxg.frame import QxgFrame
from hats.qxg.kalman import FIXTURE, VEHICLE, WALKER
from hats.qxg.settings import QxgSettings
from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import EGO, NANOSECONDS, Tracks

_KIND_OF = {"pedestrian": WALKER, "barrier": FIXTURE, "traffic_cone": FIXTURE}
_KINDS = np.array([_KIND_OF.get(name, VEHICLE) for name in TRACK_CLASSES], np.uint8)


class QxgBuilder:
    """Estimates each track's motion from its poses, and relates every pair. Its memory follows the live tracks."""

    _origin: int  # nanoseconds, like `_stamp`
    _stamp: int
    _table: NDArray[Any]  # of TRACK
    _slots: dict[str, int]  # each id's place in the table
    _ids: tuple[str, ...]  # the last frame's, and in `_rows` their slots
    _rows: NDArray[np.intp]
    _usual_noise: NDArray[np.float64]

    def __init__(self, settings: QxgSettings | None = None) -> None:
        self.settings = settings or QxgSettings()
        self._calculi = {name_of(choice): load_calculus(choice) for choice in self.settings.calculi}
        self.relation_names = {name: tuple(calculus.RELATIONS) for name, calculus in self._calculi.items()}
        # Compiling, or loading what was compiled, happens here and not on the first message.
        self._start_afresh(0)
        self.update(Tracks(0, (EGO,), np.zeros(1, np.uint8), np.ones((1, 7))))
        self._start_afresh(0)

    def update(self, tracks: Tracks) -> QxgFrame:
        """Boxes must be finite and their ids distinct."""
        if not 0 <= tracks.stamp - self._stamp <= self.settings.track_memory * NANOSECONDS:
            self._start_afresh(tracks.stamp)
        self._stamp = tracks.stamp
        now = (tracks.stamp - self._origin) / NANOSECONDS
        if tracks.ids != self._ids:
            self._ids, self._rows = tracks.ids, self._slots_for(tracks.ids, now)
        boxes = np.array(tracks.boxes, np.float64, order="C")
        memory = float(self.settings.track_memory)
        velocities, rates, columns = follow(
            self._table, self._rows, _KINDS.take(tracks.classes), boxes, now, memory, self._usual_noise
        )
        bodies = Bodies(*columns)
        relations = np.empty((len(self._calculi), len(boxes), len(boxes)), np.uint8)
        for index, calculus in enumerate(self._calculi.values()):
            calculus.relate(bodies, self.settings, relations[index])
        variance = float(self._usual_noise[0])
        noise = 0.0 if variance == FIRST_NOISE[0] else math.sqrt(variance)
        accelerations, yaw_rates, ages = rates
        filtered = replace(tracks, boxes=boxes)
        return QxgFrame(filtered, velocities, accelerations, yaw_rates, ages, tuple(self._calculi), relations, noise)

    def _start_afresh(self, stamp: int) -> None:
        self._origin = self._stamp = stamp
        self._table = np.zeros(0, TRACK)
        self._slots = {}
        self._ids = ()
        self._rows = np.zeros(0, np.intp)
        self._usual_noise = np.array(FIRST_NOISE)

    def _slots_for(self, ids: tuple[str, ...], now: float) -> NDArray[np.intp]:
        if len(self._slots) + len(ids) > len(self._table):
            self._make_room(len(ids), now)
        slots = self._slots
        return np.array([slots.setdefault(name, len(slots)) for name in ids], np.intp)

    def _make_room(self, wanted: int, now: float) -> None:
        """Forgets the tracks that are long gone, and leaves room for as many new ones as are left."""
        recent = (now - self._table["times"][:, 0] <= self.settings.track_memory).tolist()
        kept = {name: slot for name, slot in self._slots.items() if recent[slot]}
        table = np.zeros(2 * (len(kept) + wanted), TRACK)
        table[: len(kept)] = self._table[list(kept.values())]
        self._table, self._slots = table, {name: slot for slot, name in enumerate(kept)}
