"""The camera branch's messages. `types` is the module of message classes, `hats_bringup.msg`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hats.depth.inverse_depth import InverseDepth
from hats.hazard.graph import Entity, SceneGraph
from hats.messages.own_fields import fill_image, flat, or_nan, or_none, pixels_of, stamp_of, stamped
from hats.panoptic.entities import Panoptic
from hats.scene.camera import Camera
from hats.scene.classes import ENTITY_CLASSES, MECHANISMS, SEVERITIES, SIDES

NONE = 255


def _fill_camera(message: Any, camera: Camera) -> None:
    message.width, message.height = int(camera.width), int(camera.height)
    message.fx, message.fy, message.cx, message.cy = map(float, (camera.fx, camera.fy, camera.cx, camera.cy))
    message.pose = np.array(camera.pose, np.float64).reshape(16)
    message.calibrated = bool(camera.calibrated)


def _camera_from(message: Any) -> Camera:
    pose = np.array(message.pose).reshape(4, 4)
    intrinsics = message.fx, message.fy, message.cx, message.cy
    return Camera(message.width, message.height, *intrinsics, pose, message.calibrated)


def panoptic_message(panoptic: Panoptic, types: Any) -> Any:
    message = stamped(types.Panoptic(), panoptic.stamp)
    fill_image(message.rgb, panoptic.rgb, "rgb8")
    fill_image(message.ids, panoptic.ids, "mono16")
    _fill_camera(message.camera, panoptic.camera)
    message.classes, message.condition = flat(panoptic.classes, np.uint8), panoptic.condition
    return message


def panoptic_from(message: Any) -> Panoptic:
    rgb, ids = pixels_of(message.rgb, np.uint8, 3), pixels_of(message.ids, np.uint16)
    classes = np.asarray(message.classes, np.uint8)
    return Panoptic(stamp_of(message), rgb, ids, classes, _camera_from(message.camera), message.condition)


def depth_message(depth: InverseDepth, types: Any) -> Any:
    message = stamped(types.InverseDepth(source=depth.source), depth.stamp)
    fill_image(message.values, depth.values, "32FC1")
    return message


def inverse_depth_from(message: Any) -> InverseDepth:
    return InverseDepth(stamp_of(message), pixels_of(message.values, np.float32), message.source)


def _numbers(names: Sequence[str | None], vocabulary: Sequence[str]) -> Any:
    return flat([NONE if name is None else vocabulary.index(name) for name in names], np.uint8)


def _names(numbers: Sequence[int], vocabulary: Sequence[str]) -> list[Any]:
    return [None if number == NONE else vocabulary[number] for number in numbers]


def graph_message(graph: SceneGraph, types: Any, frame: str) -> Any:
    message, entities = stamped(types.SceneGraph(), graph.stamp, frame), graph.entities
    message.ids = flat([entity.id for entity in entities], np.uint16)
    message.classes = _numbers([entity.label for entity in entities], ENTITY_CLASSES)
    message.relevances = flat([entity.relevance for entity in entities])
    message.mechanisms = _numbers([entity.mechanism for entity in entities], MECHANISMS)
    message.sides = _numbers([entity.side for entity in entities], SIDES)
    message.severities = _numbers([entity.severity for entity in entities], SEVERITIES)
    message.priorities = flat([entity.priority for entity in entities])
    message.distances = flat([or_nan(entity.distance) for entity in entities])
    message.positions = flat([entity.position or (math.nan,) * 3 for entity in entities])
    message.boxes = flat([entity.box for entity in entities])
    message.lights = [entity.light or "" for entity in entities]
    _fill_camera(message.camera, graph.camera)
    message.depth_source, message.condition, message.cut = graph.depth_source, graph.condition, bool(graph.cut)
    return message


def graph_from(message: Any) -> SceneGraph:
    positions = np.reshape(message.positions, (-1, 3)).tolist()
    columns: tuple[Any, ...] = (
        message.ids.tolist(),
        _names(message.classes, ENTITY_CLASSES),
        message.relevances.tolist(),
        _names(message.mechanisms, MECHANISMS),
        _names(message.sides, SIDES),
        _names(message.severities, SEVERITIES),
        message.priorities.tolist(),
        map(or_none, message.distances),
        [None if math.isnan(position[0]) else tuple(position) for position in positions],
        map(tuple, np.reshape(message.boxes, (-1, 4)).tolist()),
        [light or None for light in message.lights],
    )
    entities = tuple(Entity(*row) for row in zip(*columns, strict=True))
    camera = _camera_from(message.camera)
    return SceneGraph(stamp_of(message), entities, camera, message.depth_source, message.condition, message.cut)
