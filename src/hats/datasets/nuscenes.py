"""nuScenes scenes as drives: key frames' boxes, and the front camera and lidar, sweeps included, where they exist."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hats.datasets import nuscenes_tables as tables
from hats.datasets.nuscenes_tables import rows_of, table_folders
from hats.datasets.readings import FileDrive, Reading, warning_once
from hats.messages.inputs.depth_readings import Points
from hats.scene.box_intake import CAR, BoxIntake, ego_box, upright_boxes
from hats.scene.camera import Camera, Picture
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings
from hats.scene.parameters import settings_of
from hats.scene.poses import Pose, moved, pose_from
from hats.scene.tracks import EGO, EgoBody, Tracks

_CAMERA, _LIDAR = "CAM_FRONT", "LIDAR_TOP"
_LIDAR_FIELDS = 5  # x, y, z, intensity, ring


@dataclass
class _KeyFrame:
    stamp: int
    ego: tables.EgoPose | None = None
    boxes: list[tables.SampleAnnotation] = field(default_factory=list)


_Shot = tuple[tables.SampleData, tables.CalibratedSensor]


@dataclass
class _Scene:
    name: str
    location: str
    root: Path
    categories: dict[str, str] = field(default_factory=dict)  # by instance token
    frames: list[_KeyFrame] = field(default_factory=list)
    shots: dict[str, list[_Shot]] = field(default_factory=lambda: defaultdict(list))  # by channel


def _pose(row: tables.EgoPose) -> Pose:
    return pose_from(row.translation, (*row.rotation[1:], row.rotation[0]))


class NuScenesDrive(FileDrive):
    has_tracks = True

    def __init__(self, scene: _Scene, settings: DriveSettings) -> None:
        if not scene.frames:
            raise InputError(f"{scene.name} has no samples in the tables under {scene.root}")
        self.name, self.location = scene.name, scene.location
        self.origin = min(frame.stamp for frame in scene.frames)
        self.body = settings_of(EgoBody, vars(settings))
        self._scene, self._settings = scene, settings
        self._warn = warning_once()
        self._intake = BoxIntake(settings, self._warn)
        self._images, self._scans = (
            sorted(
                (shot for shot in scene.shots[channel] if (scene.root / shot[0].filename).is_file()),
                key=lambda shot: shot[0].timestamp,
            )
            for channel in (_CAMERA, _LIDAR)
        )
        self.has_camera = bool(self._images)
        if not self.has_camera:
            self.notes += (f"{self.name} has no {_CAMERA} images here, so only its boxes are used",)
        elif lost := sum(
            row.is_key_frame for row, _ in scene.shots[_CAMERA] if not (scene.root / row.filename).exists()
        ):
            self.notes += (f"{self.name} lacks the {_CAMERA} images of {lost} key frames",)
        if not any(frame.boxes for frame in scene.frames):
            self.has_tracks = False
            self.notes += (f"{self.name} has no boxes, as in nuScenes' test split",)
        if self.location.startswith("singapore"):
            self.notes += (f"{self.name} is in Singapore, where traffic keeps left: see left_hand_traffic",)

    def readings(self, *, camera: bool = True, masks: bool = False, since: float = -math.inf) -> Iterator[Reading]:
        streams: list[Iterator[Reading]] = [self._tracks()] if self.has_tracks else []
        if camera and self.has_camera:
            streams += [self._points(), self._pictures(since)]
        return heapq.merge(*streams, key=lambda reading: reading.stamp)

    def _tracks(self) -> Iterator[Tracks]:
        for frame in sorted(self._scene.frames, key=lambda frame: frame.stamp):
            try:
                if frame.ego is None:
                    raise InputError(f"it has no {_LIDAR} row with an ego pose")
                base_link = _pose(frame.ego)
                rows = np.array([(*box.translation, *box.rotation, *box.size) for box in frame.boxes]).reshape(-1, 10)
                boxes = upright_boxes(rows[:, [0, 1, 2, 4, 5, 6, 3, 8, 7, 9]], np.eye(4), base_link)
                ids = [box.instance_token for box in frame.boxes]
                classes = [self._intake.class_of(self._scene.categories.get(token, "")) for token in ids]
                boxes = np.vstack([ego_box(base_link, self.body), boxes])
                yield self._intake.tracks(frame.stamp, [EGO, *ids], np.array([CAR, *classes], np.uint8), boxes)
            except InputError as error:
                self._warn(f"{self.name}: a key frame is left out, as {error}")

    def _camera(self, shot: _Shot) -> Camera:
        row, sensor = shot
        if len(sensor.camera_intrinsic) != 3 or min(row.width, row.height) < 1:
            raise InputError(f"{self.name}: {_CAMERA} has no intrinsics or no image size in the tables")
        self._settings.refuse_large(row.width, row.height)
        (fx, _, cx), (_, fy, cy), _ = sensor.camera_intrinsic
        return Camera(row.width, row.height, fx, fy, cx, cy, _pose(sensor))

    def _pictures(self, since: float) -> Iterator[Picture]:
        from hats.scene.image_files import read_rgb

        for shot in (shot for shot in self._images if shot[0].timestamp * 1000 >= since):
            path = self._scene.root / shot[0].filename
            try:
                rgb = read_rgb(path, self._settings)
                yield Picture(shot[0].timestamp * 1000, rgb, self._camera(shot).resized(*rgb.shape[1::-1]), path.stem)
            except InputError as error:
                self._warn(str(error))

    def _points(self) -> Iterator[Points]:
        for row, sensor in self._scans:
            scan = np.fromfile(self._scene.root / row.filename, "<f4")
            if not scan.size or scan.size % _LIDAR_FIELDS:
                self._warn(f"{self._scene.root / row.filename} is cut short, and is left out")
                continue
            xyz = moved(_pose(sensor), scan.reshape(-1, _LIDAR_FIELDS)[:, :3]).astype(np.float32)
            yield Points(row.timestamp * 1000, xyz, self._camera(self._images[0]))


def scene_names(path: Path | str) -> list[str]:
    return sorted({scene.name for folder in table_folders(Path(path)) for scene in rows_of(folder, tables.Scene)})


def drives_in(
    path: Path | str, scenes: Collection[str] | None = None, settings: DriveSettings | None = None
) -> list[NuScenesDrive]:
    """The named scenes, or all, in order of name. Each table is read once."""
    wanted = set(scene_names(path) if scenes is None else scenes)
    found: list[_Scene] = []
    for folder in table_folders(Path(path)):
        found += _read(folder, wanted - {scene.name for scene in found})
    return [NuScenesDrive(scene, settings or DriveSettings()) for scene in sorted(found, key=lambda scene: scene.name)]


def open_scene(path: Path, scene: str | None, settings: DriveSettings) -> NuScenesDrive:
    """`scene` is a name such as scene-0103, or only its number."""
    names = scene_names(path)
    asked = (scene or "").strip().lower()
    chosen = [name for name in names if name.lower() in (asked, f"scene-{asked:0>4}")] if scene else names
    if len(chosen) != 1:
        listing = ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
        problem = f"has no scene {scene}" if scene else f"holds {len(names)} nuScenes scenes"
        raise InputError(f"{path} {problem}: pass --scene with one of {listing}")
    return drives_in(path, chosen, settings)[0]


def _read(folder: Path, wanted: Collection[str]) -> list[_Scene]:
    locations = {log.token: log.location for log in rows_of(folder, tables.Log)}
    scenes = {
        row.token: _Scene(row.name, locations.get(row.log_token, ""), folder.absolute().parent)
        for row in rows_of(folder, tables.Scene)
        if row.name in wanted
    }
    if not scenes:
        return []
    frames, scene_of = {}, {}  # by sample token
    for sample in rows_of(folder, tables.Sample):
        if scene := scenes.get(sample.scene_token):
            frames[sample.token], scene_of[sample.token] = _KeyFrame(sample.timestamp * 1000), scene
            scene.frames.append(frames[sample.token])

    channels = {sensor.token: sensor.channel for sensor in rows_of(folder, tables.Sensor)}
    sensors = {
        row.token: row
        for row in rows_of(folder, tables.CalibratedSensor)
        if channels.get(row.sensor_token) in (_CAMERA, _LIDAR)
    }
    posed = {}  # by ego pose token; a sample's time is its lidar key frame's
    for data in rows_of(folder, tables.SampleData):
        if data.sample_token in frames and (sensor := sensors.get(data.calibrated_sensor_token)):
            channel = channels[sensor.sensor_token]
            scene_of[data.sample_token].shots[channel].append((data, sensor))
            if data.is_key_frame and channel == _LIDAR:
                posed[data.ego_pose_token] = frames[data.sample_token]
    for ego in rows_of(folder, tables.EgoPose):
        if ego.token in posed:
            posed[ego.token].ego = ego
    for box in rows_of(folder, tables.SampleAnnotation):
        if box.sample_token in frames:
            frames[box.sample_token].boxes.append(box)

    names = {category.token: category.name for category in rows_of(folder, tables.Category)}
    categories = {row.token: names.get(row.category_token, "") for row in rows_of(folder, tables.Instance)}
    for scene in scenes.values():
        scene.categories = categories
    return list(scenes.values())
