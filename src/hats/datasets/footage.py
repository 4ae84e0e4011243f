"""Photos and dashcam video. They bring no calibration, so the camera is the one that the parameters describe."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from hats.datasets.cityscapes import CUT_STEP
from hats.datasets.opening import in_number_order
from hats.datasets.readings import FileDrive, warning_once
from hats.scene.camera import Picture
from hats.scene.errors import InputError
from hats.scene.image_files import read_rgb
from hats.scene.input_settings import DriveSettings
from hats.scene.parameters import settings_of
from hats.scene.tracks import NANOSECONDS, EgoBody

_LONGEST_DAMAGE = 300  # frames in a row that may fail to decode before the video counts as ended


class _Footage(FileDrive):
    has_camera = True

    def __init__(self, path: Path, settings: DriveSettings) -> None:
        self.name = path.absolute().stem
        self.body = settings_of(EgoBody, vars(settings))
        self.notes = (
            f"no calibration, so distances assume a camera_fov of {settings.camera_fov:g}°, a camera_z of "
            f"{settings.camera_z:g} m and a camera_pitch of {settings.camera_pitch:g} rad",
        )
        self._settings = settings
        self._warn = warning_once()


class Photos(_Footage):
    """Unrelated stills, in the order of the numbers in their names."""

    def __init__(self, path: Path, files: list[Path], settings: DriveSettings) -> None:
        super().__init__(path, settings)
        self._files = in_number_order(files)

    def readings(self, *, camera: bool = True, masks: bool = False, since: float = -math.inf) -> Iterator[Picture]:
        names: set[str] = set()
        for number, file in enumerate(self._files if camera else ()):
            if number * CUT_STEP < since:
                continue
            try:
                rgb = read_rgb(file, self._settings)
            except InputError as error:
                if len(self._files) == 1:
                    raise
                self._warn(str(error))
                continue
            name = file.name if file.stem in names else file.stem  # a.jpg and a.png must not share their outputs
            names.add(name)
            yield Picture(number * CUT_STEP, rgb, self._settings.camera(*rgb.shape[1::-1]), name)
        if camera and not names and since <= 0:
            raise InputError(f"no image in {self._files[0].parent} can be read")


class Video(_Footage):
    def __init__(self, path: Path, settings: DriveSettings) -> None:
        super().__init__(path, settings)
        self._path = path
        self._open().release()

    def _open(self) -> cv2.VideoCapture:
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # FFmpeg would print a line for each damaged block
        video = cv2.VideoCapture(str(self._path.absolute()))
        if not video.isOpened():
            raise InputError(f"{self._path} is damaged, or in a video format that this OpenCV cannot read")
        self._settings.refuse_large(int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return video

    def readings(self, *, camera: bool = True, masks: bool = False, since: float = -math.inf) -> Iterator[Picture]:
        if not camera:
            return
        video = self._open()
        rate, stated = video.get(cv2.CAP_PROP_FPS), video.get(cv2.CAP_PROP_FRAME_COUNT)
        step = round(NANOSECONDS / (rate if 0.01 < rate <= 1000 else 30))
        stamp, number, failures = -step, 0, 0
        if since > 0 and video.set(cv2.CAP_PROP_POS_MSEC, since / 1e6):
            number = int(video.get(cv2.CAP_PROP_POS_FRAMES))
        try:
            while failures < _LONGEST_DAMAGE:
                decoded, bgr = video.read()
                failures = 0 if decoded else failures + 1
                if decoded:
                    own_time = round(video.get(cv2.CAP_PROP_POS_MSEC) * 1e6)  # phones vary their frame rate
                    stamp = own_time if own_time > stamp else stamp + step
                    rgb = np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)
                    yield Picture(stamp, rgb, self._settings.camera(*rgb.shape[1::-1]), f"{self.name}_{number:06d}")
                    number += 1
        finally:
            video.release()
        if not number:
            raise InputError(f"no frame of {self._path} can be decoded")
        if number < 0.95 * stated:
            self._warn(f"{self._path} is damaged or cut short: {number} of its {stated:.0f} frames could be read")
