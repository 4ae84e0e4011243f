"""Boxes, odometry and TF in; `Tracks` out."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hats.messages.inputs.boxes import Boxes, boxes_of
from hats.messages.inputs.ego_motion import EgoMotion
from hats.messages.inputs.serialization import decoded
from hats.scene.box_intake import CAR, BoxIntake, ego_box, upright_boxes
from hats.scene.errors import InputError
from hats.scene.input_settings import TracksInput
from hats.scene.poses import Pose
from hats.scene.tracks import EGO, NANOSECONDS, Tracks
from hats.scene.transforms import LONGEST_GAP, LONGEST_REACH

LONGEST_WAIT = 6 * NANOSECONDS // 10
"""How long, by the boxes' own stamps, they wait for odometry. Some converters send it in bursts at 2 Hz."""
_MOST_WAITING = 64
_AT_ONCE = NANOSECONDS // 50


class TracksAssembler:
    """`warn` hears of each box or frame that is mended or left out, in words that are the same each time."""

    def __init__(self, settings: TracksInput, warn: Callable[[str], None], motion: EgoMotion | None = None) -> None:
        self.motion = motion or EgoMotion(settings, warn)
        self._settings, self._warn = settings, warn
        self._intake = BoxIntake(settings, warn)
        self._waiting: deque[Boxes] = deque()
        self._cleared: Boxes | None = None
        self._frame = ""

    def observe(self, role: str, type_name: str, message: Any, received: int = 0) -> list[Tracks]:
        """The frames that this message completes. Raises `InputError` if it cannot be understood.

        `role` is tracks, odom, tf or tf_static. `message` may be CDR bytes. `received` stands in for a missing stamp.
        """
        if role != "tracks":
            self.motion.observe(role, decoded(type_name, message))
            return self._completed(patient=True)
        return self.observe_boxes(boxes_of(type_name, message), received)

    def observe_boxes(self, boxes: Boxes, received: int = 0) -> list[Tracks]:
        if boxes.ids and not any(boxes.ids):
            raise InputError("the boxes have no ids: they must come from a tracker, not from a detector")
        if boxes.ids and not boxes.frame:
            raise InputError("the boxes have no frame_id")
        self._frame = boxes.frame or self._frame
        boxes = replace(boxes, stamp=boxes.stamp or self._now(received), frame=self._frame or self.motion.base)
        # Clearing the markers means an empty road only if new ones do not follow at once.
        if self._cleared and not (boxes.ids and boxes.stamp - self._cleared.stamp < _AT_ONCE):
            self._waiting.append(self._cleared)
        self._cleared = boxes if boxes.only_clears else None
        if not boxes.only_clears:
            self._waiting.append(boxes)
        return self._completed(patient=True)

    def flush(self) -> list[Tracks]:
        """Stops waiting for odometry."""
        return self._completed(patient=False)

    def _now(self, received: int) -> int:
        newest = self.motion.newest_stamp()
        return received if newest is None or abs(received - newest) <= LONGEST_GAP else newest

    def _completed(self, patient: bool) -> list[Tracks]:
        completed = []
        while self._waiting:
            boxes = self._waiting[0]
            waited = self._waiting[-1].stamp - boxes.stamp
            may_wait = patient and 0 <= waited < LONGEST_WAIT and len(self._waiting) < _MOST_WAITING
            poses = self.motion.locate(boxes.frame, boxes.stamp, 0 if may_wait else LONGEST_REACH)
            if poses is None and may_wait:
                break
            self._waiting.popleft()
            try:
                if poses is None:
                    raise InputError(self.motion.why_not_located(boxes.frame, boxes.stamp))
                completed.append(self._tracks(boxes, *poses))
            except InputError as error:
                self._warn(f"boxes are left out, as {error}")
        return completed

    def _tracks(self, boxes: Boxes, frame: Pose, base_link: Pose) -> Tracks:
        ids = [EGO, *boxes.ids]
        classes = np.array([CAR, *map(self._intake.class_of, boxes.labels)], np.uint8)
        rows = np.vstack([ego_box(base_link, self._settings), upright_boxes(boxes.rows, frame, base_link)])
        if EGO in boxes.ids:  # the source describes the ego's body itself
            own = ids.index(EGO, 1)
            rows[0], classes[0] = rows[own], classes[own]
            del ids[own]
            rows, classes = np.delete(rows, own, axis=0), np.delete(classes, own)
        return self._intake.tracks(boxes.stamp, ids, classes, rows)
