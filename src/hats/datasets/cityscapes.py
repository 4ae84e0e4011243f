"""Cityscapes as it unpacks: stills or sequences, with calibration, disparity and masks where they exist."""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hats.datasets.readings import FileDrive, Reading, warning_once
from hats.depth.inverse_depth import InverseDepth
from hats.messages.inputs.depth_readings import Disparity
from hats.panoptic.entities import Panoptic
from hats.scene.camera import Camera, Picture, mounted_at
from hats.scene.errors import InputError
from hats.scene.image_files import read_rgb, read_stored
from hats.scene.input_settings import DepthInput
from hats.scene.motion import Motion
from hats.scene.parameters import settings_of
from hats.scene.settings import Settings
from hats.scene.tracks import NANOSECONDS, EgoBody

FRAME_STEP = NANOSECONDS // 17
CUT_STEP = 2 * NANOSECONDS
"""The time put between unrelated frames: long enough that nothing carries over."""

_FILE = re.compile(r"(.+_\d{6}_\d{6})_(leftImg8bit|camera|vehicle|disparity|gtFine_instanceIds)\.(?:png|jpe?g|json)")
_LONGEST_GAP = 17  # frames; further apart, two frames are unrelated
_NOT_PHOTOS = re.compile("seg|label|mask", re.IGNORECASE)
_TYPICAL = {
    "intrinsic": {"fx": 2262.5, "fy": 2262.5, "u0": 1079.0, "v0": 513.0},
    "extrinsic": {"x": 1.7, "y": 0.1, "z": 1.22, "roll": 0.0, "pitch": 0.04, "yaw": -0.01, "baseline": 0.21},
}


@dataclass(frozen=True)
class Frame:
    name: str  # such as zurich_000001_000019
    files: dict[str, Path] = field(compare=False)  # by kind
    stamp: int = 0
    settings: DepthInput = field(default_factory=DepthInput)

    @property
    def city(self) -> str:
        return self.name.rsplit("_", 2)[0]

    def picture(self) -> Picture:
        rgb = read_rgb(self.files["leftImg8bit"], self.settings)
        return Picture(self.stamp, rgb, self._calibration(*rgb.shape[1::-1])[0], self.name)

    def instance_ids(self) -> NDArray[np.uint16] | None:
        return self._map("gtFine_instanceIds")

    def disparity(self) -> Disparity | None:
        if (coded := self._map("disparity")) is None:
            return None
        camera, baseline = self._calibration(*coded.shape[::-1])
        return Disparity.coded(self.stamp, coded, camera.fx, baseline)

    def depth(self) -> InverseDepth | None:
        disparity = self.disparity()
        return disparity.inverse_depth() if disparity else None

    def motion(self) -> Motion | None:
        if (path := self.files.get("vehicle")) is None:
            return None
        try:
            stored = json.loads(path.read_bytes())
            return Motion(self.stamp, float(stored["speed"]), float(stored["yawRate"]))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a Cityscapes vehicle file: {error!r}") from None

    def masks(self, picture: Picture) -> Panoptic | None:
        from hats.panoptic.ground_truth import from_instance_ids

        instance_ids = self.instance_ids()
        return None if instance_ids is None else from_instance_ids(picture, instance_ids)

    def _map(self, kind: str) -> NDArray[np.uint16] | None:
        if kind not in self.files:
            return None
        values = read_stored(self.files[kind], self.settings)
        if values.ndim != 2 or (kind == "disparity" and values.dtype != np.uint16):
            raise InputError(f"{self.files[kind]} is not a 16-bit image of one channel")
        return values.astype(np.uint16, copy=False)

    def _calibration(self, width: int, height: int) -> tuple[Camera, float]:
        """The camera for an image of this size, and the stereo baseline."""
        path = self.files.get("camera")
        try:
            stored = json.loads(path.read_bytes()) if path else _TYPICAL
            fx, fy, cx, cy = (float(stored["intrinsic"][key]) for key in _TYPICAL["intrinsic"])
            *mounting, baseline = (float(stored["extrinsic"][key]) for key in _TYPICAL["extrinsic"])
            if not (math.isfinite(sum([fx, fy, cx, cy, baseline, *mounting])) and min(fx, fy, cx, cy) > 0):
                raise ValueError("its numbers are out of range")
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a Cityscapes camera file: {error!r}") from None
        # The file states no size. A centre far from the image's means that only the images were scaled.
        size = (width, height) if 0.4 < cx / width < 0.6 else (2048, 1024)
        return Camera(*size, fx, fy, cx, cy, mounted_at(*mounting), path is not None).resized(width, height), baseline


def _download_root(path: Path) -> Path:
    """The folder that holds `leftImg8bit` and its siblings, from a path at or under it."""
    near = [path, *list(path.parents)[:3]]
    return next((folder.parent for folder in near if folder.name.startswith("leftImg8bit")), path)


def frames_in(root: Path | str, split: str | None = None, settings: DepthInput | None = None) -> list[Frame]:
    """The frames at or under a path, in order of name. It may be the download's root, one city, or one image."""
    path = Path(root).absolute()
    top = _download_root(path)
    files: dict[str, dict[str, Path]] = {}
    folders = [top, *(child for child in sorted(top.iterdir()) if child.is_symlink())] if top.is_dir() else []
    found = sorted(file for folder in folders for file in folder.rglob("*_*_*_*.*")) or [path]
    # Some copies keep label maps under their photos' own names, so those come last.
    for file in sorted(found, key=lambda file: bool(_NOT_PHOTOS.search("/".join(file.parts[len(top.parts) : -1])))):
        if not (match := _FILE.fullmatch(file.name)) or file.name.startswith("."):
            continue
        if match[2] == "leftImg8bit" and not (file.is_relative_to(path) and split in (None, *file.parts[-3:-1])):
            continue
        files.setdefault(match[1], {}).setdefault(match[2], file)
    # A sequence's frames share the calibration of its one annotated frame.
    cameras = {name[:-7]: kinds["camera"] for name, kinds in sorted(files.items()) if "camera" in kinds}
    frames: list[Frame] = []
    for name, kinds in sorted(files.items()):
        if "leftImg8bit" in kinds:
            if name[:-7] in cameras:
                kinds.setdefault("camera", cameras[name[:-7]])
            stamp = frames[-1].stamp + _step(frames[-1].name, name) if frames else 0
            frames.append(Frame(name, kinds, stamp, settings or DepthInput()))
    return frames


def _step(before: str, after: str) -> int:
    gap = int(after[-6:]) - int(before[-6:])
    return gap * FRAME_STEP if before[:-7] == after[:-7] and gap <= _LONGEST_GAP else CUT_STEP


class CityscapesDrive(FileDrive):
    has_camera = True

    def __init__(self, name: str, frames: list[Frame], settings: Settings) -> None:
        self.name, self.frames, self.origin = name, frames, frames[0].stamp
        self.body = settings_of(EgoBody, vars(settings))
        self._warn = warning_once()
        for kind, instead in (("camera", "Cityscapes' usual calibration"), ("disparity", "the ground plane")):
            if lacking := sum(kind not in frame.files for frame in frames):
                self.notes += (f"{lacking} of {len(frames)} frames have no {kind} file, so {instead} is assumed",)

    def readings(self, *, camera: bool = True, masks: bool = False, since: float = -math.inf) -> Iterator[Reading]:
        for frame in (frame for frame in self.frames if camera and frame.stamp >= since):
            try:
                picture = frame.picture()
            except InputError as error:
                self._warn(str(error))
                continue
            extras: list[Callable[[], Reading | None]] = [frame.disparity, frame.motion]
            extras += [partial(frame.masks, picture)] if masks else []
            for read in extras:
                try:
                    if reading := read():
                        yield reading
                except InputError as error:
                    self._warn(str(error))
            yield picture
