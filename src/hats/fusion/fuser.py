"""The one object behind the fusion node and `hats hazards`."""

import itertools
from collections import deque
from collections.abc import Iterator

from hats.explain.explanation import Explanation
from hats.fusion.controls import Control, governing, is_the_cause, worded
from hats.fusion.doubt import Doubt
from hats.fusion.hazards import Hazard, Hazards
from hats.fusion.joining import camera_hazard, tracked_hazard
from hats.fusion.matching import match
from hats.fusion.motion import Assessment, assess
from hats.fusion.settings import FusionSettings
from hats.fusion.sightings import Sighting, follow, position_at
from hats.fusion.smoothing import Held
from hats.fusion.surroundings import Surroundings
from hats.fusion.tracked import Tracked, follow_tracks
from hats.hazard.graph import SceneGraph
from hats.qxg.frame import QxgFrame
from hats.scene.tracks import EGO, NANOSECONDS, EgoBody

TOGETHER = 0.06 * NANOSECONDS
"""A picture and tracks that are this near in time are one frame."""

LONGEST_SKEW = 0.75 * NANOSECONDS
"""Tracks are not carried further than this to meet a picture."""

KEPT_FRAMES = 64  # a scene graph arrives late, and is matched to the tracks of its own time

_SILENCES = {
    ("camera", "stale"): "camera stale: lights, signs and kerbs are not seen",
    ("camera", "absent"): "no camera: lights, signs and kerbs are not seen",
    ("tracks", "stale"): "tracks stale: motion is unknown",
    ("tracks", "absent"): "no tracks: motion is unknown",
}


class Fuser:
    """Takes each branch's results in any order. Each branch keeps its own time, so either works alone."""

    def __init__(self, settings: FusionSettings | None = None, body: EgoBody | None = None) -> None:
        self.settings, self._body = settings or FusionSettings(), body or EgoBody()
        self._counter, self._keys = itertools.count(1), itertools.count(1)
        self._numbers: dict[str | int, int] = {}  # hazard ids, by track id and by sighting key
        self._forget_camera()
        self._forget_tracks()

    def observe_frame(self, frame: QxgFrame) -> None:
        around = Surroundings.of(frame, self._body)
        if self._frames and around.stamp < self._frames[-1].stamp:
            if self._graph and self._was_left_behind(self._graph.stamp, self._frames[-1].stamp, around.stamp):
                self._forget_camera()
            self._forget_tracks()
        self._frames.append(around)
        self._doubt = self._doubt.after(self._frames)
        self._assessment = assess(around, self._doubt, self.settings)
        self._tracked = follow_tracks(self._tracked, around, self._assessment, self.settings.severity_hold)
        if self._graph and self._nearest_frame(self._graph.stamp) is around:
            self._match_and_follow(self._graph)  # again, now that there are tracks nearer to its time

    def observe_graph(self, graph: SceneGraph) -> None:
        if self._graph and graph.stamp < self._graph.stamp:
            if self._frames and self._was_left_behind(self._frames[-1].stamp, self._graph.stamp, graph.stamp):
                self._forget_tracks()
            self._forget_camera()
        self._graph = graph
        self._earlier = self._sightings if graph.condition == "ok" and not graph.cut else []
        self._match_and_follow(graph)

    def observe_explanation(self, explanation: Explanation) -> None:
        if explanation.actor == EGO:
            self._explanation = explanation

    def hazards(self, camera_state: str | None = None, tracks_state: str | None = None) -> Hazards:
        """The hazards now, from the inputs that are ok. Asking again gives the same answer.

        A live caller passes the states, from its own clock. Otherwise an input is stale when the other is far ahead.
        """
        graph, around = self._graph, self._frames[-1] if self._frames else None
        stamps = [source.stamp for source in (graph, around) if source]
        newest = max(stamps, default=0)
        camera_state, tracks_state = self._state(graph, camera_state, newest), self._state(around, tracks_state, newest)
        condition = graph.condition if graph and camera_state == "ok" else "ok"
        graph = graph if camera_state == "ok" else None
        around = around if tracks_state == "ok" else None
        states = (("camera", camera_state), ("tracks", tracks_state))
        warnings = [_SILENCES[state] for state in states if state in _SILENCES]
        if condition != "ok":
            warnings.append(f"camera {condition}: it cannot see the road")
        stamp = around.stamp if around else graph.stamp if graph else newest
        if graph and around and not self._nearest_frame(graph.stamp):
            warnings.append(
                f"camera and tracks are {abs(graph.stamp - stamp) / NANOSECONDS:.0f} s apart, and are not matched"
            )
        elif graph and graph.stamp > stamp + TOGETHER:
            stamp = graph.stamp

        numbers: dict[str | int, int] = {}
        found = self._joined(graph, around, stamp, numbers)
        hazards = tuple(sorted(found, key=lambda hazard: -hazard.priority))
        self._numbers = numbers
        text, cause_track, cause_hazard = self._explained(around, hazards, can_see=bool(graph) and condition == "ok")
        camera_stamp = graph.stamp if graph else None
        return Hazards(
            stamp,
            hazards,
            camera_state,
            tracks_state,
            condition,
            text,
            cause_track,
            cause_hazard,
            camera_stamp,
            tuple(warnings),
        )

    def _forget_camera(self) -> None:
        self._graph: SceneGraph | None = None
        self._earlier: list[Sighting] = []
        self._sightings: list[Sighting] = []
        self._matches: dict[int, str] = {}
        self._control: Control | None = None

    def _forget_tracks(self) -> None:
        self._frames: deque[Surroundings] = deque(maxlen=KEPT_FRAMES)
        self._doubt = Doubt()
        self._assessment: Assessment | None = None
        self._tracked: dict[str, Tracked] = {}
        self._explanation: Explanation | None = None
        self._numbers, self._control = {}, None

    @staticmethod
    def _was_left_behind(other: int, before: int, after: int) -> bool:
        """Whether the other input's stamp belongs to the time before a jump back, and not to a clock of its own."""
        return other > after + LONGEST_SKEW and abs(other - before) < 4 * LONGEST_SKEW

    def _state(self, source: SceneGraph | Surroundings | Explanation | None, given: str | None, newest: int) -> str:
        if source is None:
            return "stale" if given == "stale" else "absent"
        return given or ("stale" if newest - source.stamp > self.settings.input_timeout * NANOSECONDS else "ok")

    def _nearest_frame(self, stamp: int) -> Surroundings | None:
        nearest = min(reversed(self._frames), key=lambda frame: abs(frame.stamp - stamp), default=None)
        return nearest if nearest and abs(nearest.stamp - stamp) <= LONGEST_SKEW else None

    def _match_and_follow(self, graph: SceneGraph) -> None:
        if graph.condition == "frozen":  # its hazards are of some time ago
            self._matches, self._sightings = {}, []
            return
        around = self._nearest_frame(graph.stamp)
        self._matches = match(graph, around) if around else {}
        self._sightings = follow(self._earlier, graph, self._matches, around, self._keys, self.settings)

    def _number(self, keys: list[str | int], numbers: dict[str | int, int]) -> int:
        """The id that any of these keys had before, unless another hazard has just taken it."""
        had = (self._numbers[key] for key in keys if key in self._numbers)
        number = next((number for number in had if number not in numbers.values()), None) or next(self._counter)
        numbers.update(dict.fromkeys(keys, number))
        return number

    def _joined(
        self, graph: SceneGraph | None, around: Surroundings | None, stamp: int, numbers: dict[str | int, int]
    ) -> Iterator[Hazard]:
        sightings = sorted(self._sightings if graph else [], key=lambda seen: -seen.held.severity)
        tracked = dict(self._tracked) if around else {}
        if around and self._assessment:
            for name in dict.fromkeys(seen.track for seen in sightings):
                if name and name not in tracked and name in around.ids:
                    tracked[name] = Tracked.of(around, self._assessment, around.ids.index(name), Held())
        for name, track in tracked.items():
            own = [seen for seen in sightings if seen.track == name]
            entities = [entity for entity, match in self._matches.items() if match == name] if graph else []
            number = self._number([name, *(seen.key for seen in own)], numbers)
            yield tracked_hazard(number, name, track, own[0] if own else None, entities)
        moving = around if graph and self._nearest_frame(graph.stamp) else None
        for seen in sightings:
            if graph and seen.track not in tracked:
                position, body = position_at(seen, moving, stamp), around.body if around else self._body
                yield camera_hazard(self._number([seen.key], numbers), seen, seen.stamp == graph.stamp, position, body)

    def _explained(
        self, around: Surroundings | None, hazards: tuple[Hazard, ...], can_see: bool
    ) -> tuple[str, str | None, int | None]:
        """The sentence, the track that is the cause, and the light or sign that is."""
        explanation = self._explanation
        if not (around and explanation) or self._state(explanation, None, around.stamp) != "ok":
            return "", None, None
        control = self._control = governing(self._control, explanation, hazards) if can_see else None
        cause_track = explanation.causes[0].id if explanation.causes else None
        if control is None:
            return explanation.text, cause_track, None
        is_shown = control.is_in_view and is_the_cause(control, explanation)
        return worded(control, explanation), cause_track, control.hazard.id if is_shown else None
