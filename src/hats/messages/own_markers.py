"""Marker descriptions as a `MarkerArray`, such that nothing lingers and nothing flickers."""

import math
from collections.abc import Sequence
from typing import Any

from hats.messages.own_fields import stamped
from hats.render.markers import Marker

LIFETIME = 1  # s; the view empties by itself if the display node dies


class MarkerMessages:
    """`types` is `visualization_msgs.msg`, and `point` is `geometry_msgs`' class."""

    def __init__(self, types: Any, point: Any, frame: str) -> None:
        self._types, self._point, self._frame = types, point, frame
        self._shown: set[tuple[str, int]] = set()

    def message(self, markers: Sequence[Marker], stamp: int) -> Any:
        """Markers that stay are replaced in place, and only those that have gone are deleted."""
        shown = {(marker.namespace, marker.id) for marker in markers}
        kind = self._types.Marker
        gone = [
            kind(ns=namespace, id=int(number), action=kind.DELETE) for namespace, number in sorted(self._shown - shown)
        ]
        self._shown = shown
        messages = [*map(self._added, markers), *gone]
        return self._types.MarkerArray(markers=[stamped(message, stamp, self._frame) for message in messages])

    def _added(self, marker: Marker) -> Any:
        message = self._types.Marker(ns=marker.namespace, id=int(marker.id), text=marker.text)
        message.type = getattr(message, "TEXT_VIEW_FACING" if marker.kind == "text" else marker.kind.upper())
        colour, scale, position, turn = message.color, message.scale, message.pose.position, message.pose.orientation
        colour.r, colour.g, colour.b, colour.a = map(float, marker.colour)
        scale.x, scale.y, scale.z = map(float, marker.scale)
        position.x, position.y, position.z = map(float, marker.position)
        turn.z, turn.w = math.sin(marker.yaw / 2), math.cos(marker.yaw / 2)
        message.points = [self._point(x=x, y=y, z=z) for x, y, z in marker.points.astype(float).tolist()]
        message.lifetime.sec = LIFETIME
        return message
