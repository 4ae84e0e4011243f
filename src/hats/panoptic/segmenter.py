"""From a picture of any size to its entities, with whichever model the user chose."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.panoptic.condition import ConditionMonitor
from hats.panoptic.entities import Panoptic
from hats.panoptic.layout import INPUT_WIDTH
from hats.panoptic.regions import nearest_resized, without
from hats.runtime.backend import RuntimeSettings
from hats.runtime.graph import Runner
from hats.scene.camera import Camera, Picture
from hats.scene.errors import InputError
from hats.scene.settings import setting
from hats.weights import weights_named

NARROWEST = 1.5
"""Of a picture that is taller than this width to height, the model sees a band around the horizon."""


@dataclass(frozen=True)
class SegmenterSettings(RuntimeSettings):
    model: str = setting(
        "builtin", "builtin, a file from `hats train panoptic`, mask2former, or a Mask2Former's hub name or folder"
    )
    bonnet_mask: str = setting("", "An image that is white where the camera sees the ego vehicle, and black elsewhere")


class Model(Protocol):
    runner: Runner

    def entities(self, rgb: NDArray[np.uint8]) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        """An id map of the image's size, and each entity's class."""
        ...


def load_model(settings: SegmenterSettings) -> Model:
    path = weights_named(settings.model, "segmenter")
    if path.is_file() or path.suffix == ".safetensors":
        from hats.panoptic.builtin import BuiltinModel

        return BuiltinModel(path, settings)
    from hats.panoptic.mask2former import Mask2FormerModel

    return Mask2FormerModel(settings.model, settings)


def reduced(picture: Picture) -> Picture:
    """At most `INPUT_WIDTH` on its longer side."""
    height, width = picture.rgb.shape[:2]
    if max(width, height) <= INPUT_WIDTH:
        return picture
    size = [max(1, round(side * INPUT_WIDTH / max(width, height))) for side in (width, height)]
    rgb: NDArray = picture.rgb
    while rgb.shape[1] >= 2 * size[0]:  # halving, then one linear step, is as good as averaging and much quicker
        rgb = cv2.resize(rgb, (rgb.shape[1] // 2, max(1, rgb.shape[0] // 2)))
    rgb = rgb if rgb.shape[1::-1] == tuple(size) else cv2.resize(rgb, size)
    return replace(picture, rgb=np.asarray(rgb, np.uint8), camera=picture.camera.resized(*size))


def _band(camera: Camera) -> slice:
    rows = min(camera.height, max(1, round(camera.width / NARROWEST)))
    horizon = camera.project(camera.pose[:3, 3] + 1000 * camera.pose[:3, 2] * (1, 1, 0))[0][1]
    top = int(np.clip(horizon - 0.45 * rows, 0, camera.height - rows))
    return slice(top, top + rows)


class Segmenter:
    def __init__(self, settings: SegmenterSettings = SegmenterSettings(), *, lazy: bool = False) -> None:
        """A model that cannot be loaded raises here, unless `lazy` leaves that to the first picture that needs it."""
        self._settings, self._monitor = settings, ConditionMonitor()
        self._bonnet = _read_mask(settings.bonnet_mask) if settings.bonnet_mask else None
        if not lazy:
            self._model.entities(np.zeros((32, 64, 3), np.uint8))  # so that no frame waits for a kernel to load

    @cached_property
    def _model(self) -> Model:
        return load_model(self._settings)

    @property
    def runner(self) -> Runner:
        return self._model.runner

    @property
    def backend(self) -> str:
        return self.runner.description if "_model" in vars(self) else "known masks"

    def segment(self, picture: Picture, known: Panoptic | None = None) -> Panoptic:
        """`known` masks, of any size, take the model's place."""
        picture = reduced(picture)
        height, width = picture.rgb.shape[:2]
        condition = self._monitor.observe(picture.stamp, picture.rgb)
        if known:
            ids, classes = nearest_resized(known.ids, width, height), known.classes
        else:
            ids, band = np.zeros((height, width), np.uint16), _band(picture.camera)
            ids[band], classes = self._model.entities(picture.rgb[band])
        if self._bonnet is not None:
            ids, classes = without(ids, classes, nearest_resized(self._bonnet, width, height) > 127)
        return Panoptic(picture.stamp, picture.rgb, ids, classes, picture.camera, condition)


def _read_mask(name: str) -> NDArray:
    mask = cv2.imread(str(Path(name).expanduser()), cv2.IMREAD_GRAYSCALE)
    if mask is None:
        raise InputError(f"bonnet_mask {name} is not a readable image")
    if (mask > 127).mean() > 0.5:
        raise InputError(f"bonnet_mask {name} would hide most of the picture: make it white on the ego vehicle only")
    return mask
