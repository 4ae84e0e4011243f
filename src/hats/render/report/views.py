"""The frames that a report can be scrubbed through."""

import base64
from typing import Any

import cv2
import numpy as np

from hats.explain.explanation import Explanation
from hats.fusion.pipeline import Moment
from hats.fusion.surroundings import as_xy
from hats.qxg.frame import QxgFrame
from hats.render.overlay import overlay
from hats.render.plan import Box, plan_of
from hats.render.wording import MOST_TAGS, measures_of, name_of, relation_of
from hats.scene.classes import PROMINENT
from hats.scene.tracks import EgoBody

MOST_WITH_PICTURES, MOST_WITHOUT = 400, 2000  # about 30 MB and 10 MB
_ROLES = {"causes": "Cause", "against": "Against", "unheeded": "No reaction to"}


def reasons_of(explanation: Explanation | None) -> list[dict[str, Any]]:
    return [
        {"role": role, "text": reason.text, "score": round(reason.score, 2), "chain": reason.chain}
        for name, role in _ROLES.items()
        for reason in getattr(explanation, name, ())
    ]


def _points(points: Any) -> list[list[float]]:
    return as_xy(np.array(points, complex)).round(2).tolist()


def _box(box: Box) -> dict[str, Any]:
    return {"outline": _points(box.outline()), "severity": box.severity, "id": box.hazard and box.hazard.id}


def _jpeg(moment: Moment) -> str | None:
    if not (moment.panoptic and moment.graph):
        return None
    bgr = cv2.cvtColor(overlay(moment.panoptic, moment.graph, moment.hazards), cv2.COLOR_RGB2BGR)
    return base64.b64encode(cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 72))[1].tobytes()).decode()


class Views:
    """A long drive is thinned out evenly, but the frame in which a hazard becomes imminent is kept."""

    def __init__(self, body: EgoBody, most: int) -> None:
        self._body, self._most = body, most
        self._kept: list[tuple[int | None, dict[str, Any]]] = []  # with its number, or None for a key frame
        self._stride, self._count, self._keys = 1, 0, 0
        self._frame: QxgFrame | None = None
        self._explanation: Explanation | None = None
        self._pictured: Moment | None = None
        self._drawn: tuple[Moment | None, str | None] = (None, None)

    @property
    def all(self) -> list[dict[str, Any]]:
        return [view for _, view in self._kept]

    def add(self, moment: Moment, is_key: bool) -> None:
        if moment.frame:
            self._frame, self._explanation = moment.frame, moment.explanation
        self._pictured = moment if moment.graph else self._pictured
        number, self._count = self._count, self._count + 1
        is_key = is_key and self._keys < self._most // 4
        self._keys += is_key
        if is_key or number % self._stride == 0:
            self._kept.append((None if is_key else number, self._view(moment)))
        if len(self._kept) > self._most:
            self._stride *= 2
            self._kept = [(number, view) for number, view in self._kept if (number or 0) % self._stride == 0]

    def _view(self, moment: Moment) -> dict[str, Any]:
        """Between pictures, it has the last one."""
        hazards = moment.hazards
        pictured = self._pictured if hazards.camera_state == "ok" else None
        plan = plan_of(hazards, self._frame, self._body, pictured.graph if pictured else None)
        return {
            "t": moment.t,
            "name": pictured.picture.name if pictured and pictured.picture else "",
            "picture": self._picture(pictured),
            "explanation": hazards.explanation,
            "reasons": reasons_of(self._explanation if hazards.explanation else None),
            "warnings": hazards.warnings,
            "hazards": [
                {
                    "id": hazard.id,
                    "severity": hazard.severity,
                    "name": name_of(hazard),
                    "relation": relation_of(hazard),
                    "measures": measures_of(hazard),
                    "evidence": hazard.evidence,
                }
                for hazard in hazards.hazards[:MOST_TAGS]
                if hazard.severity in PROMINENT
            ],
            "ego": _points(plan.ego.outline()),
            "path": _points(plan.path),
            "boxes": [_box(box) for box in plan.quiet + plan.hazards[::-1]],
            "edges": _points(plan.edges),
            "cause": None if plan.cause is None else _points(plan.cause),
        }

    def _picture(self, pictured: Moment | None) -> str | None:
        if pictured is not self._drawn[0]:
            self._drawn = (pictured, _jpeg(pictured) if pictured else None)
        return self._drawn[1]
