"""The one object behind the fusion node and `hats hazards`."""

import itertools
from collections.abc import Iterator

from hats.explain.explanation import Explanation
from hats.fusion.branches import LONGEST_SKEW, CameraBranch, MotionBranch
from hats.fusion.controls import Control, explained_with, governing, is_the_cause
from hats.fusion.hazards import Hazard, Hazards
from hats.fusion.joining import camera_hazard, tracked_hazard
from hats.fusion.settings import FusionSettings
from hats.fusion.sightings import position_at
from hats.fusion.surroundings import Surroundings
from hats.hazard.graph import SceneGraph
from hats.qxg.frame import QxgFrame
from hats.scene.tracks import EGO, NANOSECONDS, EgoBody

TOGETHER = 0.06 * NANOSECONDS
"""A picture and tracks that are this near in time are one frame."""

_NO_CAMERA = {
    "stale": "camera stale: lights, signs and kerbs are not seen",
    "absent": "no camera: lights, signs and kerbs are not seen",
}
_NO_TRACKS = {"stale": "tracks stale: motion is unknown", "absent": "no tracks: motion is unknown"}


def _was_left_behind(other: SceneGraph | Surroundings | None, before: int, after: int) -> bool:
    """Whether the other input is of the time before a jump back, and not on a clock of its own."""
    return other is not None and other.stamp > after + LONGEST_SKEW and abs(other.stamp - before) < 4 * LONGEST_SKEW


class Fuser:
    """Takes each branch's results in any order. Each branch keeps its own time, so either works alone."""

    def __init__(self, settings: FusionSettings | None = None, body: EgoBody | None = None) -> None:
        self.settings, self._body = settings or FusionSettings(), body or EgoBody()
        self.explanation: Explanation | None = None  # behind the last `hazards()`, lights and signs included
        self._camera, self._motion = CameraBranch(self.settings), MotionBranch(self.settings)
        self._control: Control | None = None
        self._counter = itertools.count(1)
        self._ids: dict[str | int, int] = {}  # of the hazards, by track id and by sighting key

    def observe_frame(self, frame: QxgFrame) -> None:
        before, around = self._motion.newest, Surroundings.of(frame, self._body)
        if before and around.stamp < before.stamp:
            self._start_afresh(camera=_was_left_behind(self._camera.newest, before.stamp, around.stamp))
        self._motion.observe(around)
        if self._camera.newest and self._motion.nearest(self._camera.newest.stamp) is self._motion.newest:
            self._camera.match_to(self._motion.newest)

    def observe_graph(self, graph: SceneGraph) -> None:
        before = self._camera.newest
        if before and graph.stamp < before.stamp:
            self._start_afresh(motion=_was_left_behind(self._motion.newest, before.stamp, graph.stamp))
        self._camera.observe(graph, self._motion.nearest(graph.stamp))

    def observe_explanation(self, explanation: Explanation) -> None:
        if explanation.actor == EGO:
            self._motion.explanation = explanation

    def hazards(self, camera_state: str | None = None, tracks_state: str | None = None) -> Hazards:
        """The hazards now, from the inputs that are ok. Asking again gives the same answer.

        A live caller passes the states, from its own clock. Otherwise an input is stale when the other is far ahead.
        """
        graph, around = self._camera.newest, self._motion.newest
        newest = max((source.stamp for source in (graph, around) if source), default=0)
        camera_state, tracks_state = self._state(graph, camera_state, newest), self._state(around, tracks_state, newest)
        graph, around = graph if camera_state == "ok" else None, around if tracks_state == "ok" else None
        condition = graph.condition if graph else "ok"
        warnings = list(filter(None, (_NO_CAMERA.get(camera_state), _NO_TRACKS.get(tracks_state))))
        if condition != "ok":
            warnings.append(f"camera {condition}: it cannot see the road")
        stamp = around.stamp if around else graph.stamp if graph else newest
        if graph and around and not self._motion.nearest(graph.stamp):
            warnings.append("the camera's and the tracks' stamps are too far apart to match them")
        elif graph and graph.stamp > stamp + TOGETHER:
            stamp = graph.stamp
        hazards = tuple(sorted(self._joined(graph, around, stamp), key=lambda hazard: -hazard.priority))
        cause_track, cause_hazard = self._explain(around, hazards, can_see=bool(graph) and condition == "ok")
        return Hazards(
            stamp=stamp,
            hazards=hazards,
            camera_state=camera_state,
            tracks_state=tracks_state,
            camera_condition=condition,
            explanation=self.explanation.text if self.explanation else "",
            cause_track=cause_track,
            cause_hazard=cause_hazard,
            camera_stamp=graph.stamp if graph else None,
            warnings=tuple(warnings),
        )

    def _start_afresh(self, *, camera: bool = True, motion: bool = True) -> None:
        self._control = None
        if camera:
            self._camera = CameraBranch(self.settings)
        if motion:
            self._motion, self._ids = MotionBranch(self.settings), {}

    def _state(self, source: SceneGraph | Surroundings | Explanation | None, given: str | None, newest: int) -> str:
        if source is None:
            return "stale" if given == "stale" else "absent"
        return given or ("stale" if newest - source.stamp > self.settings.input_timeout * NANOSECONDS else "ok")

    def _joined(self, graph: SceneGraph | None, around: Surroundings | None, stamp: int) -> Iterator[Hazard]:
        before, self._ids = self._ids, {}

        def id_of(*keys: str | int) -> int:
            """The one that any of these keys had, unless another hazard has just taken it."""
            had = [before[key] for key in keys if key in before and before[key] not in self._ids.values()]
            number = had[0] if had else next(self._counter)
            self._ids.update(dict.fromkeys(keys, number))
            return number

        sightings = sorted(self._camera.sightings if graph else [], key=lambda seen: -seen.held.severity)
        names = dict.fromkeys([*self._motion.hazardous, *(seen.track for seen in sightings)] if around else [])
        tracked = {name: track for name in names if name is not None and (track := self._motion.measured(name))}
        for name, track in tracked.items():
            own = [seen for seen in sightings if seen.track == name]
            entities = [entity for entity, match in self._camera.matches.items() if graph and match == name]
            yield tracked_hazard(
                id_of(name, *(seen.key for seen in own)), name, track, own[0] if own else None, entities
            )
        moving = around if graph and self._motion.nearest(graph.stamp) else None
        for seen in sightings:
            if graph and seen.track not in tracked:
                position, body = position_at(seen, moving, stamp), around.body if around else self._body
                yield camera_hazard(id_of(seen.key), seen, seen.stamp == graph.stamp, position, body)

    def _explain(
        self, around: Surroundings | None, hazards: tuple[Hazard, ...], can_see: bool
    ) -> tuple[str | None, int | None]:
        """Sets `explanation`. Returns the track that is the cause, and the light or sign that is."""
        explanation, self.explanation = self._motion.explanation, None
        if not (around and explanation) or self._state(explanation, None, around.stamp) != "ok":
            return None, None
        control = self._control = governing(self._control, explanation, hazards) if can_see else None
        self.explanation = explained_with(control, explanation) if control else explanation
        if control and control.is_in_view and is_the_cause(control, explanation):
            return None, control.hazard.id
        return explanation.causes[0].id if explanation.causes else None, None
