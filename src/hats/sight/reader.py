"""Runs the sight network on a frame."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hats.depth.outlines import Outlines, outlines_of, sample_street
from hats.runtime.backend import RuntimeSettings, load_runner
from hats.runtime.graph import Graph, digest_of
from hats.runtime.stored import read_header
from hats.scene.classes import ENTITY_CLASSES
from hats.scene.settings import setting
from hats.sight.lane import Lane
from hats.sight.looks import CLOSE_UPS, LOOKS, SIZE, close_up, pixel_boxes, slenderness, worth_a_look
from hats.sight.road_view import RoadView, lane_of, road_view
from hats.weights import weights_named

if TYPE_CHECKING:
    from torch import nn

KIND = "sight"


@dataclass(frozen=True)
class SightSettings(RuntimeSettings):
    sight_model: str = setting("builtin", "builtin, or a file from `hats train sight`")


@dataclass(frozen=True)
class Sight:
    lane: Lane
    looks: NDArray[np.float32]  # (N + 1, LOOKS) chances; all 0 for an id that was not looked at


Read = Callable[[NDArray, Outlines, float, bool], Sight]
"""As `SightReader.read`."""


def lane_inputs(view: RoadView, left_hand_traffic: bool) -> tuple[NDArray, ...]:
    return view.rgb, view.classes[::2, ::2].astype(np.int32), np.array(left_hand_traffic, np.int32)


def _inputs(rgb: NDArray, outlines: Outlines, tilt: float, left_hand: bool, chosen: NDArray) -> tuple[NDArray, ...]:
    close_ups, shapes = np.zeros((CLOSE_UPS, SIZE, SIZE, 3), np.uint8), np.zeros(CLOSE_UPS, np.float32)
    classes, boxes = np.full(CLOSE_UPS, ENTITY_CLASSES.index("car"), np.int32), pixel_boxes(outlines, rgb)[chosen]
    classes[: len(chosen)], shapes[: len(chosen)] = outlines.classes[chosen], slenderness(boxes)
    for row, box in enumerate(boxes):
        close_ups[row] = close_up(rgb, box)
    return *(part[None] for part in lane_inputs(road_view(rgb, outlines, tilt), left_hand)), close_ups, classes, shapes


def _sample() -> tuple[NDArray, ...]:
    street = sample_street()
    outlines = outlines_of(street)
    return _inputs(street.rgb, outlines, 0.0, False, worth_a_look(outlines))


def sight_graph(weights: Path) -> Graph:
    def build() -> "nn.Module":
        from hats.sight.network import SightNetwork

        return SightNetwork(weights)

    read_header(weights, KIND)
    return Graph(KIND, digest_of(weights), build, _sample)


class SightReader:
    def __init__(self, settings: SightSettings = SightSettings()) -> None:
        self.runner = load_runner(sight_graph(weights_named(settings.sight_model, KIND)), settings)
        self.runner(*_sample())  # so that no frame waits for a kernel to load

    def read(self, rgb: NDArray, outlines: Outlines, tilt: float, left_hand_traffic: bool) -> Sight:
        chosen = worth_a_look(outlines)
        (edges,), chances = self.runner(*_inputs(rgb, outlines, tilt, left_hand_traffic, chosen))
        looks = np.zeros((len(outlines.classes), len(LOOKS)), np.float32)
        looks[chosen] = chances[: len(chosen)]
        return Sight(lane_of(edges[:, :2], edges[:, 2], outlines.camera), looks)
