"""What crosses a topic arrives as it was sent."""

from dataclasses import MISSING, fields, is_dataclass

import numpy as np
import pytest

pytest.importorskip("hats_bringup", reason="needs ROS and the built package: use scripts/test")

from geometry_msgs.msg import Point
from hats_bringup import msg
from rclpy.serialization import deserialize_message, serialize_message
from visualization_msgs import msg as visualization

from hats.depth.inverse_depth import InverseDepth
from hats.explain.explanation import Explanation, Reason
from hats.fusion.hazards import Hazard, Hazards
from hats.hazard.graph import Entity, SceneGraph
from hats.messages import own_camera, own_hazards, own_tracks
from hats.messages.own_markers import MarkerMessages
from hats.panoptic.entities import Panoptic
from hats.qxg.frame import QxgFrame
from hats.render.markers import Marker
from hats.scene.camera import CameraGuess
from hats.scene.tracks import Tracks

STAMP = 1_533_151_603_547_590_001
RANDOM = np.random.default_rng(0)
CAMERA = CameraGuess().camera(6, 4)
REASON = Reason("17", "pedestrian", 0.9, "is crossing", ("far", "close"), "4")
ENTITY = Entity(3, "traffic light", 0.9, "control", "left", "info", 0.4, 12.5, (14, 2, 3), (0.1, 0.2, 0.3, 0.4), "red")
HAZARD = Hazard(7, "17", 3, "car", "rear_end", "rear", "caution", 0.7, 9.5, 2.0, 4.75, (1, 2, 3), "few", (4, 5), "red")
TRACKS = Tracks(STAMP, ("ego", "é"), np.array([0, 6], np.uint8), RANDOM.normal(5e6, size=(2, 7)))
RELATIONS = RANDOM.integers(255, size=(3, 2, 2), dtype=np.uint8)
RGB, IDS = RANDOM.integers(255, size=(4, 6, 3), dtype=np.uint8), RANDOM.integers(999, size=(6, 4), dtype=np.uint16).T

FULL = [
    Panoptic(STAMP, RGB, IDS, np.array([0, 13], np.uint8), CAMERA, "dark"),
    InverseDepth(STAMP, RANDOM.random((4, 6), np.float32), "points"),
    SceneGraph(STAMP, (ENTITY,), CAMERA, "stereo", "frozen", True),
    QxgFrame(TRACKS, RANDOM.random((2, 2)), *RANDOM.random((3, 2)), ("qdc", "ra", "qtc"), RELATIONS, 0.3),
    Explanation(
        STAMP, "4", "stop", "left", "why", (REASON,), (REASON,) * 2, (REASON,) * 3, (REASON,) * 4, (REASON,) * 5
    ),
    Hazards(STAMP, (HAZARD,), "stale", "absent", "blinded", "why", "17", 7, STAMP - 5, ("camera stale",)),
]
SPARSE = [
    SceneGraph(0, (), CAMERA, "ground_plane"),
    SceneGraph(0, (Entity(1, "sky", 0.0, None, None, None, 0.0, None, None, (0, 0, 1, 1)),), CAMERA, "stereo"),
    Hazards(0, (Hazard(1, None, None, "car", "control", "front", "info", 0.0, None, None, None, None),), "ok", "ok"),
]
CONVERTERS = {
    Panoptic: (own_camera.panoptic_message, own_camera.panoptic_from),
    InverseDepth: (own_camera.depth_message, own_camera.inverse_depth_from),
    SceneGraph: (lambda graph, types: own_camera.graph_message(graph, types, "base_link"), own_camera.graph_from),
    QxgFrame: (own_tracks.qxg_message, own_tracks.qxg_from),
    Explanation: (own_tracks.explanation_message, own_tracks.explanation_from),
    Hazards: (
        lambda hazards, types: own_hazards.hazards_message(hazards, types, "base_link"),
        own_hazards.hazards_from,
    ),
}


def plain(value):
    if is_dataclass(value):
        return {name: plain(item) for name, item in vars(value).items()}
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    return tuple(map(plain, value)) if isinstance(value, tuple) else value


@pytest.mark.parametrize("sent", FULL + SPARSE, ids=lambda sent: type(sent).__name__)
def test_a_core_object_survives_the_wire(sent):
    to_message, from_message = CONVERTERS[type(sent)]
    message = to_message(sent, msg)
    assert plain(from_message(deserialize_message(serialize_message(message), type(message)))) == plain(sent)


@pytest.mark.parametrize("example", [*FULL, REASON, ENTITY, HAZARD, CAMERA], ids=lambda each: type(each).__name__)
def test_the_examples_set_every_field_so_that_a_new_one_cannot_be_left_off_the_wire(example):
    optional = [field for field in fields(example) if field.default is not MISSING]
    assert [field.name for field in optional if getattr(example, field.name) == field.default] == []


def test_a_marker_that_has_gone_is_deleted_once_and_one_that_stays_never():
    messages = MarkerMessages(visualization, Point, "base_link")
    stays, goes = (Marker("tags", number, "text", (1, 0, 0, 1), (0, 0, 1), text="car") for number in (1, 2))

    def actions(markers):
        return [(marker.id, marker.action) for marker in messages.message(markers, STAMP).markers]

    add, delete = visualization.Marker.ADD, visualization.Marker.DELETE
    assert actions([stays, goes]) == [(1, add), (2, add)]
    assert actions([stays]) == [(1, add), (2, delete)]
    assert actions([stays]) == [(1, add)]
