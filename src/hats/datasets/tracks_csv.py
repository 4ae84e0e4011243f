"""A drive from a CSV of tracked boxes, with a row for the ego vehicle in every frame."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hats.datasets.csv_table import CsvTable, words
from hats.datasets.readings import FileDrive, warning_once
from hats.scene.box_intake import BoxIntake
from hats.scene.errors import InputError
from hats.scene.input_settings import TracksInput
from hats.scene.parameters import settings_of
from hats.scene.tracks import EGO, NANOSECONDS, YAW, EgoBody, Tracks

BOX_COLUMNS = ("x", "y", "z", "length", "width", "height", "yaw")
_LAST_SECOND = 2**31  # where ROS's stamps end
_LONGEST_STEP = 10 * NANOSECONDS
_WIDEST_TURN = 30.0  # rad


class _Rows(NamedTuple):
    stamps: NDArray[np.int64]
    ids: NDArray[np.object_]
    classes: NDArray[np.uint8]
    boxes: NDArray[np.float64]

    def only(self, which: slice | NDArray) -> "_Rows":
        return _Rows(self.stamps[which], self.ids[which], self.classes[which], self.boxes[which])


def _joined(parts: Iterable[_Rows]) -> _Rows:
    return _Rows(*map(np.concatenate, zip(*parts, strict=True)))


class CsvDrive(FileDrive):
    """A file in order of time is streamed, in constant memory. One in any other order is held whole."""

    has_tracks = True

    def __init__(self, path: Path, settings: TracksInput) -> None:
        self.name = path.stem
        self._warn = warning_once()
        self._intake = BoxIntake(settings, self._warn)
        self._table = CsvTable(path, self._warn)
        self._in_order = self._survey_times()
        self.body = self._survey_ego(settings)

    def _survey_times(self) -> bool:
        path, in_order = self._table.path, True
        times: list[NDArray[np.int64]] = []
        for batch in self._table.batches(["t"]):
            stamps, timed = self._stamps(self._table.numbers(batch, "t"))
            if timed.any():
                stamps = stamps[timed]
                in_order &= bool((np.diff(stamps, prepend=times[-1][-1] if times else stamps[0]) >= 0).all())
                times.append(np.unique(stamps))
        if not times:
            raise InputError(f"{path} has no row with a time in seconds under t")
        steps = np.diff(np.unique(np.concatenate(times)))
        if len(steps) and steps.min() >= _LONGEST_STEP and not self._table.units["t"]:
            raise InputError(f"{path}: frames are 10 s or more apart; if t is not in seconds, head it `t (ms)` or so")
        return in_order

    def _stamps(self, seconds: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        timed = np.isfinite(seconds)
        if (np.abs(seconds[timed]) >= _LAST_SECOND).any():
            raise InputError(f"{self._table.path}: t is too large for seconds; head it `t (ms)`, `t (us)` or `t (ns)`")
        return np.rint(np.where(timed, seconds, 0) * 1e6).astype(np.int64) * 1000, timed

    def _survey_ego(self, settings: TracksInput) -> EgoBody:
        path = self._table.path
        for rows in self._blocks():
            yaws = np.abs(rows.boxes[:, YAW])
            if ((yaws > _WIDEST_TURN) & (yaws <= 360)).any() and not self._table.units["yaw"]:
                raise InputError(f"{path}: yaw looks like degrees; head it `yaw (deg)`, or `yaw (rad)` if it is not")
            is_ego = rows.ids == EGO
            served = np.isin(rows.stamps[~is_ego], rows.stamps[is_ego])
            if self._in_order and len(served) > 1 and is_ego.sum() > 1 and served.mean() < 0.1:
                raise InputError(f"{path}: the ego's rows have other times than the boxes; a frame's rows share one t")
            for box in rows.boxes[is_ego][:1]:
                sizes = zip(("ego_length", "ego_width", "ego_height"), box[3:YAW].tolist(), strict=True)
                try:
                    return replace(settings_of(EgoBody, vars(settings)), **{k: size for k, size in sizes if size > 0})
                except InputError as error:
                    raise InputError(f"{path}: the ego's row is not in metres, it seems: {error}") from None
        raise InputError(f"{path} has no row with the id ego: each frame needs one, for the ego vehicle's own box")

    def _blocks(self) -> Iterator[_Rows]:
        table = self._table
        for batch in table.batches([name for name in table.units if name != "action"]):
            stamps, timed = self._stamps(table.numbers(batch, "t"))
            boxes = np.stack([table.numbers(batch, name) for name in BOX_COLUMNS], axis=1)
            if not np.isnan(boxes[~timed, 0]).all():
                self._warn(f"{table.path}: rows with no time are left out")
            if timed.any():
                ids, which_id = words(batch["id"])
                labels, which_label = words(batch["class"])
                used = np.bincount(which_label[timed], minlength=len(labels))
                classes = np.array(
                    [self._intake.class_of(label) if n else 0 for label, n in zip(labels, used, strict=True)], np.uint8
                )
                rows = _Rows(stamps, np.array(_with_plain_ego(ids), object)[which_id], classes[which_label], boxes)
                yield rows if timed.all() else rows.only(timed)

    def _frames(self) -> Iterator[_Rows]:
        if not self._in_order:
            rows = _joined(self._blocks())
            order = np.argsort(rows.stamps, kind="stable")
            yield from map(rows.only, np.split(order, np.flatnonzero(np.diff(rows.stamps[order])) + 1))
            return
        unfinished: list[_Rows] = []
        for rows in self._blocks():
            for start, end in pairwise([0, *(np.flatnonzero(np.diff(rows.stamps)) + 1).tolist(), len(rows.stamps)]):
                if unfinished and unfinished[0].stamps[0] != rows.stamps[start]:
                    yield unfinished[0] if len(unfinished) == 1 else _joined(unfinished)
                    unfinished = []
                unfinished.append(rows.only(slice(start, end)))
        yield _joined(unfinished)

    def readings(self, *, camera: bool = True, masks: bool = False, since: float = -math.inf) -> Iterator[Tracks]:
        produced = False
        for rows in self._frames():
            try:
                if rows.ids[0] != EGO:
                    if not (is_ego := rows.ids == EGO).any():
                        raise InputError("it has no row with the id ego")
                    rows = rows.only(np.argsort(~is_ego, kind="stable"))
                yield self._intake.tracks(int(rows.stamps[0]), rows.ids.tolist(), rows.classes, rows.boxes)
                produced = True
            except InputError as error:
                self._warn(f"{self._table.path}: a frame is left out, as {error}")
        if not produced:
            raise InputError(f"no frame of {self._table.path} can be used")

    def given_actions(self, actor: str = EGO) -> dict[int, str]:
        """An actor's entries in the optional `action` column, by stamp, in lower case."""
        if "action" not in self._table.units:
            return {}
        actions = {}
        for batch in self._table.batches(["t", "id", "action"]):
            stamps, timed = self._stamps(self._table.numbers(batch, "t"))
            ids, which_id = words(batch["id"])
            texts, which_text = words(batch["action"])
            for row in np.flatnonzero(
                timed & np.array([name == actor for name in _with_plain_ego(ids)], bool)[which_id]
            ):
                if text := texts[which_text[row]].lower():
                    actions[int(stamps[row])] = text
        return actions


def _with_plain_ego(ids: list[str]) -> list[str]:
    return [EGO if name.lower() == EGO else name for name in ids]
