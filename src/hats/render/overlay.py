"""The HATS paper's picture: entities tinted by severity, and a tag on each prominent hazard."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.fusion.fuser import Fuser
from hats.fusion.hazards import Hazard, Hazards
from hats.hazard.graph import SceneGraph
from hats.panoptic.entities import Panoptic
from hats.render.colours import COLOURS, INK, WARNING, WEIGHTS, WORDS
from hats.render.lettering import Lettering
from hats.render.wording import MOST_TAGS, RANKED, tag_of
from hats.scene.classes import FIRST_THING, GROUND_CLASSES, PROMINENT

LEAST_SIDE = 1024  # pixels along the longer side, for legible tags
_OPACITIES = {"imminent": 0.55, "caution": 0.5, "info": 0.42, "relevant_but_not_critical": 0.32, None: 0.45}


def _tinted(rgb: NDArray[np.uint8], panoptic: Panoptic, hazards: Hazards) -> NDArray[np.uint8]:
    severities: dict[int, str | None] = {n + 1: None for n in np.flatnonzero(panoptic.classes >= FIRST_THING).tolist()}
    severities |= {entity: hazard.severity for hazard in hazards.hazards for entity in hazard.entities}
    tints, kept = np.zeros((2, len(panoptic.classes) + 1, 3), np.uint8)
    kept[:] = 225  # the background steps back a little
    for entity, severity in severities.items():
        opacity = _OPACITIES[severity]
        tints[entity], kept[entity] = np.multiply(COLOURS[severity], opacity), 255 * (1 - opacity)
    tint, keep = (cv2.resize(table.take(panoptic.ids, axis=0), rgb.shape[1::-1]) for table in (tints, kept))
    return np.asarray(cv2.add(cv2.multiply(rgb, keep, scale=1 / 255), tint), np.uint8)


def _outlines(panoptic: Panoptic, hazard: Hazard, zoom: NDArray) -> list[NDArray[np.int32]]:
    mask = np.logical_or.reduce([panoptic.ids == entity for entity in hazard.entities])
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [((cv2.approxPolyDP(contour, 0.7, True)[:, 0] + 0.5) * zoom).astype(np.int32) for contour in contours]


def _anchor(outlines: list[NDArray[np.int32]], hazard: Hazard) -> tuple[int, int]:
    """The top of a thing. A pavement's top is on the horizon, so a tag points at its middle."""
    points = max(outlines, key=cv2.contourArea)
    if hazard.label in GROUND_CLASSES:
        x, y = points.mean(axis=0)
    else:
        top = points[points[:, 1] <= points[:, 1].min() + 0.1 * np.ptp(points[:, 1])]
        x, y = top[:, 0].mean(), top[:, 1].min()
    return int(x), int(y)


def _ranked(hazards: Hazards) -> Iterator[tuple[int, Hazard]]:
    return ((rank, hazard) for rank, hazard in enumerate(hazards.hazards, 1) if hazard.severity in PROMINENT)


def _alone(graph: SceneGraph) -> Hazards:
    fuser = Fuser()
    fuser.observe_graph(graph)
    return fuser.hazards()


def overlay(
    panoptic: Panoptic, graph: SceneGraph, hazards: Hazards | None = None, rgb: NDArray[np.uint8] | None = None
) -> NDArray[np.uint8]:
    """Without `hazards` of this very graph, it shows the graph's own. `rgb` is the picture at its full size."""
    if hazards is None or hazards.camera_stamp != graph.stamp:
        hazards = _alone(graph)
    if rgb is None:
        enlarged = max(LEAST_SIDE / max(panoptic.rgb.shape[:2]), 1)
        rgb = np.asarray(cv2.resize(panoptic.rgb, None, fx=enlarged, fy=enlarged), np.uint8)
    image = _tinted(rgb, panoptic, hazards)
    height, width = image.shape[:2]
    unit = max(max(width, height) / LEAST_SIDE, 0.6)
    zoom = np.divide((width, height), panoptic.ids.shape[::-1])
    outlines = {hazard.id: _outlines(panoptic, hazard, zoom) for _, hazard in _ranked(hazards) if hazard.entity}
    for _, hazard in reversed(list(_ranked(hazards))):
        stroke = max(round(unit * WEIGHTS[hazard.severity] * 0.6), 1)
        cv2.polylines(image, outlines.get(hazard.id, []), True, COLOURS[hazard.severity], stroke, cv2.LINE_AA)

    upright = (outlines.get(hazard.id) for _, hazard in _ranked(hazards) if hazard.label not in GROUND_CLASSES)
    boxes = (cv2.boundingRect(np.concatenate(parts)) for parts in upright if parts)
    lettering = Lettering(image, 19 * unit, [(x, y, x + across, y + down) for x, y, across, down in boxes])
    left = 0
    for severity, colour in COLOURS.items():
        _, _, left, top = lettering.plate([WORDS[severity]], left, 0, colour, 0.8)
    for warning in hazards.warnings:
        top = lettering.banner(f"! {warning}", top + 1, WARNING)
    bottom = lettering.banner(hazards.explanation, height, INK, upwards=True) if hazards.explanation else height
    for rank, hazard in _ranked(hazards):
        lines, colour = tag_of(hazard, rank), COLOURS[hazard.severity]
        if outlines.get(hazard.id) and rank <= MOST_TAGS:
            lettering.tag(lines, *_anchor(outlines[hazard.id], hazard), colour, 1.0 if rank <= RANKED else 0.75)
        elif rank <= RANKED and hazard.track and hazard.severity != "info":  # out of the camera's view
            bottom = lettering.banner(" - ".join(lines), bottom - 2, colour, upwards=True)
    return image
