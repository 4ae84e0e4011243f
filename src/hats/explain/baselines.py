"""Two rules that any method should beat: blame the nearest object, or the nearest in the lane ahead."""

import numpy as np

from hats.explain.method import Ranking
from hats.explain.viewpoint import Viewpoint
from hats.qxg.graph import QxgGraph
from hats.scene.ego_path import EgoPath
from hats.scene.tracks import YAW, X, Y

LANE_AHEAD, HALF_LANE = 30.0, 1.75  # m


class NearestMethod:
    def __init__(self, in_lane: bool) -> None:
        self.watched: tuple[str, ...] = ()
        self._in_lane = in_lane
        self._ranking: Ranking = []

    def observe(self, view: Viewpoint, graph: QxgGraph) -> None:
        tracks = view.frame.tracks
        ahead, left = EgoPath(0.0, *tracks.boxes[view.row, [X, Y, YAW]]).coordinates(tracks.boxes)
        distances = np.hypot(ahead, left)
        distances[view.row] = np.inf
        if self._in_lane:
            distances[(ahead < 0) | (ahead > LANE_AHEAD) | (np.abs(left) > HALF_LANE)] = np.inf
        nearest = int(distances.argmin())
        distance = float(distances[nearest])
        self._ranking = [(tracks.ids[nearest], 1 / (1 + distance / LANE_AHEAD))] if distance < np.inf else []

    def affirming(self) -> Ranking:
        return self._ranking

    def rejecting(self, action: str) -> Ranking:
        return []
