"""A bag as a drive, through the same assemblers that the nodes use."""

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, takewhile
from pathlib import Path
from typing import Any

from hats.datasets.bags.bag import UNREADABLE, Bag
from hats.datasets.bags.survey import first_messages, survey
from hats.datasets.readings import FileDrive, Reading, warning_once
from hats.messages.inputs.boxes import Boxes, boxes_of
from hats.messages.inputs.camera_assembler import DepthAssembler
from hats.messages.inputs.depth import refuse_empty
from hats.messages.inputs.ego_motion import EgoMotion
from hats.messages.inputs.serialization import frame_of, stamp_of
from hats.messages.inputs.topics import DETECTIONS
from hats.messages.inputs.tracks_assembler import LONGEST_WAIT, TracksAssembler
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings
from hats.scene.parameters import settings_of
from hats.scene.tracks import EGO, NANOSECONDS, EgoBody
from hats.scene.transforms import LONGEST_GAP

_ORDER = ("tf_static", "camera_info", "tracks", "depth", "masks", "image")  # at one stamp
_CAMERA_ROLES = ("camera_info", "depth", "masks", "image")
_ANOTHER_CLOCK = 5 * NANOSECONDS
_WORDS = {"tracks": "boxes", "odom": "odometry", "image": "camera", "camera_info": "calibration", "depth": "depth"}


class BagDrive(FileDrive):
    def __init__(self, path: Path, settings: DriveSettings, warn: Callable[[str], None] | None = None) -> None:
        self._settings, self._warn = settings, warn or warning_once()
        self.bag = Bag(path, self._warn)
        self.survey = survey(self.bag, settings)
        self.topics = self.survey.chosen
        self.name = self.bag.path.absolute().name.partition(".")[0]
        self.has_tracks, self.has_camera = "tracks" in self.topics, "image" in self.topics
        self.has_masks = "masks" in self.topics
        if not (self.has_tracks or self.has_camera):
            raise InputError(f"{path} has neither tracked boxes nor camera images. {self._contents()}")
        self.body = settings_of(EgoBody, vars(settings))
        firsts = {role: self._first(role) for role in ("tracks", "image", "depth") if role in self.topics}
        received, self.origin = next(iter(firsts.values()))
        self._lag, self._begun = received - self.origin, max(at for at, _ in firsts.values())
        self.clock_errors: dict[str, int] = {
            role: error for role, (at, stamp) in firsts.items() if abs(error := at - stamp - self._lag) > _ANOTHER_CLOCK
        }
        """What brings a sensor with a clock of its own to the time of the others."""
        self.notes = (*self.choices(), *self.bag.damage, *(text for text, _ in self.lacks()))

    def _contents(self) -> str:
        listing = [f"{topic} ({kind})" for topic, kind in sorted(self.bag.types.items())]
        return f"It has {', '.join(listing[:20]) or 'no messages'}{' and more' if len(listing) > 20 else ''}"

    def _first(self, role: str) -> tuple[int, int]:
        """When a role's first message was recorded, and its stamp."""
        topic = self.topics[role]
        start = None
        for received, message in first_messages(self.bag, topic):
            start = received if start is None else start
            with suppress(*UNREADABLE):  # said when the message is read
                if stamp := self._look_at_boxes(message) if role == "tracks" else stamp_of(message.header):
                    return start, stamp - (received - start)
        if start is not None:
            return start, start
        raise InputError(
            f"{self.bag.path}: the messages on {topic} are damaged, or are not {self.bag.types[topic]} as Humble and "
            f"Jazzy define it; set {role}_topic to another topic, or to none"
        )

    def _look_at_boxes(self, message: Any) -> int:
        """Takes the ego's size from a box of its own, and returns the stamp."""
        boxes = boxes_of(self.bag.types[self.topics["tracks"]], message)
        if EGO in boxes.ids:
            length, width, height = boxes.rows[boxes.ids.index(EGO), 7:].tolist()
            self.body = replace(self.body, ego_length=length, ego_width=width, ego_height=height)
        return boxes.stamp

    def choices(self) -> Iterator[str]:
        for role, word in _WORDS.items():
            if topic := self.topics.get(role):
                others = self.survey.others[role]
                rivals = f"; {role}_topic can name {', '.join(others[:3])}{' or more' if others[3:] else ''}"
                kind = self.bag.channels[topic].type_name.replace("/msg/", "/")
                yield f"{word}: {topic} ({kind}){rivals if others else ''}"
        if self.has_tracks and "odom" not in self.topics and "tf" in self.topics:
            yield f"odometry: {self.topics['tf']}"

    def lacks(self) -> Iterator[tuple[str, str]]:
        """What the bag is missing, each with its remedy."""
        settings = self._settings
        if not self.has_tracks:
            yield "the bag has no tracked boxes, so there are no explanations", "record a tracker's output"
        elif not {"odom", "tf"} & set(self.topics):
            yield "the bag has no odometry and no TF, so its boxes cannot be placed", "record odometry or /tf"
        if not self.has_camera:
            yield "the bag has no camera images, so hazards come from the boxes alone", "record the front camera"
            return
        if "camera_info" not in self.topics:
            text = f"the camera has no CameraInfo, so a camera_fov of {settings.camera_fov:g}° is assumed"
            yield text, "record its CameraInfo, or set camera_info_topic or camera_fov"
        if not self._camera_is_mounted():
            text = (
                f"no transform leads from {settings.base_frame} to the camera, so a camera_z of {settings.camera_z:g} m"
            )
            yield f"{text} is assumed", "record /tf_static, or set base_frame, or camera_x, camera_z and camera_pitch"
        if "depth" not in self.topics:
            text = "the bag has no usable depth, so distances come from the ground plane"
            yield text, "record disparity, a depth image or a point cloud, or set depth_topic"
        for role, error in self.clock_errors.items():
            text = f"{self.topics[role]} has another clock, so its stamps are moved by {error / NANOSECONDS:+.1f} s"
            yield text, "synchronise the sensors' clocks; live nodes cannot join them"

    def _camera_is_mounted(self) -> bool:
        motion = self.survey.motion
        for _, message in first_messages(self.bag, self.topics.get("camera_info", self.topics["image"]), 1):
            with suppress(*UNREADABLE):
                frame = frame_of(message.header)
                return frame != motion.base and motion.transforms.mounting(motion.base, frame) is not None
        return False

    def readings(
        self, *, camera: bool = True, masks: bool = False, since: float = -math.inf, seconds: float = math.inf
    ) -> Iterator[Reading]:
        """`seconds` stops that long after the boxes and the camera have both begun."""
        unwanted = () if camera and masks else ("masks",) if camera else _CAMERA_ROLES
        roles = {topic: role for role, topic in self.topics.items() if role not in unwanted}
        motion = EgoMotion(self._settings, self._warn)
        tracker = TracksAssembler(self._settings, self._warn, motion)
        sensors = DepthAssembler(self._settings, self._warn, motion)
        for role in {"tf_static", "camera_info"} & set(roles.values()):  # they may have been recorded late
            for _, message in reversed(
                list(first_messages(self.bag, self.topics[role], 100 if role == "tf_static" else 1))
            ):
                with suppress(*UNREADABLE):
                    sensors.observe(role, self.bag.types[self.topics[role]], message)

        known: tuple[int, Any] = (0, None)  # the newest masks, and their stamp
        produced = False
        for role, received, message in self._in_order(roles, motion, since):
            if received - self._begun > seconds * NANOSECONDS:
                break
            topic = self.topics[role]
            kind, error = self.bag.types[topic], self.clock_errors.get(role, 0)
            now = received - self._lag - error
            made: list[Reading] = []
            try:
                if role == "tracks":
                    made += [*tracker.observe_boxes(message, now), *tracker.flush()]
                elif role == "depth":
                    reading = sensors.reading(kind, message, topic, now)
                    refuse_empty(reading.inverse_depth())
                    made.append(replace(reading, stamp=reading.stamp + error))
                elif role == "masks":
                    known = stamp_of(message.header), sensors.instance_ids(kind, message)
                elif role == "image":
                    picture = sensors.picture(kind, message, topic, now)
                    masked, stamp = known[0] == picture.stamp, picture.stamp + error
                    picture = replace(picture, stamp=stamp, name=f"{self.name}_{stamp}")
                    if not self.has_tracks and (moving := motion.motion_at(stamp)):
                        made.append(moving)
                    if masked:
                        from hats.panoptic.ground_truth import from_instance_ids

                        made.append(from_instance_ids(picture, known[1]))
                    made.append(picture)
                else:
                    sensors.observe(role, kind, message)
            except UNREADABLE as problem:
                self._warn(f"{topic}: {problem}")
            produced |= bool(made)
            yield from made
        if not produced and since < self.origin and (camera or self.has_tracks):
            raise InputError(f"no frame of {self.bag.path} could be used")

    def _boxes(self, data: bytes) -> Boxes:
        topic = self.topics["tracks"]
        has_fast_path = self.bag.types[topic] == DETECTIONS and self.bag.channels[topic].encoding == "cdr"
        return boxes_of(self.bag.types[topic], data if has_fast_path else self.bag.decode(topic, data))

    def _in_order(self, roles: dict[str, str], motion: EgoMotion, since: float) -> Iterator[tuple[str, int, Any]]:
        """In order of their stamps, which a recorder does not keep. Poses go to `motion` ahead of their time."""
        waiting: list[tuple[int, int, int, str, int, Any]] = []
        arrivals = count()
        seek = max(0, int(since) + self._lag - LONGEST_GAP) if since > self.origin else None  # with a run-up for poses
        static = [topic for topic, role in roles.items() if role == "tf_static" and seek]
        earlier = takewhile(lambda record: record[1] < (seek or 0), self.bag.records(static))
        for topic, received, data in chain(earlier, self.bag.records(roles, seek)):
            while waiting and waiting[0][0] < received - LONGEST_WAIT:
                yield heapq.heappop(waiting)[3:]
            role = roles[topic]
            try:
                message: Any = self._boxes(data) if role == "tracks" else self.bag.decode(topic, data)
                if role in ("odom", "tf"):
                    motion.observe(role, message)
                    continue
                stamp = message.stamp if role == "tracks" else 0 if role == "tf_static" else stamp_of(message.header)
            except UNREADABLE as problem:
                self._warn(f"{topic}: {problem}")
                continue
            due = stamp + self._lag + self.clock_errors.get(role, 0)
            due = due if abs(due - received) < LONGEST_WAIT else received
            if role in ("tracks", "depth", "masks", "image") and due < since + self._lag - LONGEST_WAIT:
                continue
            heapq.heappush(waiting, (due, _ORDER.index(role), next(arrivals), role, received, message))
        while waiting:
            yield heapq.heappop(waiting)[3:]
