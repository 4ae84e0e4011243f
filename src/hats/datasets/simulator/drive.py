"""A script, played as a drive."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hats.datasets.drive import Event
from hats.datasets.simulator.script import Script
from hats.depth.inverse_depth import InverseDepth
from hats.scene.camera import CameraGuess, Picture
from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import EGO, NANOSECONDS, YAW, EgoBody, Tracks, Y

CAMERA = replace(CameraGuess(camera_fov=64.0, camera_z=1.4).camera(1024, 512), calibrated=True)
CAMERA_RATE = 5.0  # Hz
TRACKER_RANGE = 60.0  # m
MISSED_PER_METRE = 0.1  # the share of boxes that a tracker misses, for each metre of its error


class SimulatedDrive:
    """A `Drive` that also knows its right `answers`."""

    origin = 1000 * NANOSECONDS  # ROS takes a stamp of 0 to mean "no time"
    body = EgoBody()
    has_tracks = True
    has_camera = True
    notes: tuple[str, ...] = ("this drive is simulated, and the simulator supplies its own masks",)

    def __init__(self, name: str, script: Script, seed: int, noise: float, rate: float, left_hand: bool) -> None:
        self.name, self.script, self.answers = name, script, script.answers
        self._seed, self._noise, self._rate, self._left_hand = seed, noise, rate, left_hand

    def events(self, *, camera: bool = True, masks: bool = False) -> Iterator[Event]:
        rng = np.random.default_rng(self._seed)
        tracked, pictured = self._stamps(self._rate), self._stamps(CAMERA_RATE) if camera else set()
        for stamp in sorted(tracked | pictured):
            if stamp in tracked:
                yield self._tracks(stamp, rng)
            if stamp in pictured:
                yield from self._camera_events(stamp, masks)

    def _stamps(self, rate: float) -> set[int]:
        return {self.origin + round(n * NANOSECONDS / rate) for n in range(int(self.script.duration * rate) + 1)}

    def _tracks(self, stamp: int, rng: np.random.Generator) -> Tracks:
        t, body = (stamp - self.origin) / NANOSECONDS, self.body
        x, y, yaw = self.script.ego.pose(t)
        ids, labels = [EGO], ["car"]
        rows = [np.array([x, y, body.ego_height / 2, body.ego_length, body.ego_width, body.ego_height, yaw])]
        for actor in self.script.actors:
            box = actor.box(t)
            in_range = np.hypot(box[0] - x, box[1] - y) < TRACKER_RANGE
            if t >= actor.tracked_from and in_range and rng.random() >= MISSED_PER_METRE * self._noise:
                ids.append(actor.id)
                labels.append(actor.label)
                rows.append(box + self._noise * rng.normal(size=7) * (1, 1, 0, 0.1, 0.1, 0, 0.25))
        boxes = np.array(rows)
        if self._left_hand:
            boxes[:, [Y, YAW]] *= -1
        return Tracks(stamp, tuple(ids), np.array([TRACK_CLASSES.index(label) for label in labels], np.uint8), boxes)

    def _camera_events(self, stamp: int, masks: bool) -> Iterator[Event]:
        from hats.datasets.simulator.painter import paint  # OpenCV is slow to load, and tracks need none
        from hats.datasets.simulator.scenery import scene_at

        t = (stamp - self.origin) / NANOSECONDS
        rgb, inverse_depth, instance_ids = paint(scene_at(self.script, t, self.body), CAMERA)
        if self._left_hand:
            rgb, inverse_depth, instance_ids = rgb[:, ::-1].copy(), inverse_depth[:, ::-1].copy(), instance_ids[:, ::-1]
        # A real sensor never gives the same frame twice, and one that does is taken for frozen.
        rgb.reshape(-1)[np.random.default_rng(stamp).integers(rgb.size, size=1000)] ^= 1
        picture = Picture(stamp, rgb, CAMERA, f"{self.name}_{round(t * CAMERA_RATE):06d}")
        yield InverseDepth(stamp, inverse_depth, "stereo")
        if masks:
            from hats.panoptic.ground_truth import from_instance_ids

            yield from_instance_ids(picture, instance_ids)
        yield picture
