"""The running account of one actor: its viewpoint, its method's rankings, and both put into words."""

from collections import deque
from dataclasses import replace
from functools import partial

from hats.explain import wording
from hats.explain.actions import HELD_BACK
from hats.explain.driving_relations import relations
from hats.explain.explanation import Explanation, Reason
from hats.explain.method import Method, Ranking
from hats.explain.relation_chain import chain_frames
from hats.explain.settings import ExplainerSettings
from hats.explain.surroundings import Neighbour
from hats.explain.swerves import Swerves, is_parallel
from hats.explain.viewpoint import Viewpoint
from hats.qxg.frame import QxgFrame
from hats.qxg.graph import QxgGraph
from hats.scene.tracks import NANOSECONDS

HARD_BRAKING, SOON = 2.0, 3.0  # m/s² that a road user in the path calls for, and the seconds until it is reached
EMERGENCY = 5.0  # m/s²
REACTION = 0.7  # s that a driver may take


class Account:
    def __init__(self, actor: str, settings: ExplainerSettings, method: Method, graph: QxgGraph) -> None:
        self.view = Viewpoint(actor, settings)
        self._settings, self._method, self._graph = settings, method, graph
        self._swerves = Swerves(settings.steering_rate)
        self._swerved: Ranking = []
        self._ignored: dict[str, float] = {}  # for how many seconds
        self._past: deque[tuple[int, dict[str, Neighbour]]] = deque()

    def observe(self, frame: QxgFrame, row: int, given: str | None = None) -> None:
        view = self.view
        view.update(frame, row, given, self._method.watched + self._swerves.watched)
        self._method.observe(view, self._graph)
        self._swerved = self._swerves.update(view)
        reacts = view.action in HELD_BACK or bool(self._swerves.watched)
        threats = [] if reacts else [other.id for other in view.around.values() if _threatens(other)]
        self._ignored = {name: self._ignored.get(name, -view.dt) + view.dt for name in threats}
        self._past.append((view.stamp, view.around))
        while self._past[0][0] < self._graph.frames[0].tracks.stamp:
            self._past.popleft()

    def explanation(self, why_not: str | None, anomalies: tuple[Reason, ...], chains: bool) -> Explanation:
        view, method, reasons = self.view, self._method, partial(self._reasons, chains=chains)
        bare = Explanation(view.stamp, view.actor, view.action, view.steering, wording.UNKNOWN_MOTION)
        if not view.motion_is_known:
            return bare
        causes = method.affirming()
        if view.action not in HELD_BACK:
            causes = self._swerved + [entry for entry in causes if entry[0] not in dict(self._swerved)]
        causes = [(name, min(score, causes[0][1])) for name, score in causes]
        threats = [view.around[name] for name, lasted in self._ignored.items() if lasted >= REACTION]
        nearest = sorted(threats, key=lambda other: other.gap)[:1]
        against = [entry for entry in method.rejecting(view.action) if entry[0] not in dict(causes)]
        explanation = replace(
            bare,
            causes=reasons(causes),
            against=reasons(against),
            steering_causes=reasons(self._swerved),
            unheeded=reasons([(other.id, other.demand / (other.demand + 1)) for other in nearest]),
            anomalies=anomalies,
        )
        text = wording.sentence(explanation)
        if why_not is None:
            return replace(explanation, text=text)
        objections = reasons(method.rejecting(why_not))
        return replace(explanation, against=objections, text=f"{text} {wording.why_not_sentence(why_not, objections)}")

    def _reasons(self, ranking: Ranking, chains: bool) -> tuple[Reason, ...]:
        others = [(self.view.neighbour(name), score) for name, score in ranking]
        held = self.view.action in HELD_BACK
        return tuple(
            Reason(o.id, o.label, score, wording.clause(o, held), self._chain(o) if chains else ())
            for o, score in others
        )

    def _chain(self, other: Neighbour) -> tuple[str, ...]:
        view, links = self.view, {}
        past = dict(self._past) | {view.stamp: {other.id: other}}
        for frame in chain_frames(self._graph, view.stamp, self._settings.chain_step):
            if link := self._graph.link(frame, view.actor, other.id):
                stamp, by_calculus = link
                then = past.get(stamp, {}).get(other.id)
                words = [relations(then) if then else "place=clear", *map("=".join, by_calculus.items())]
                links[stamp] = f"{(stamp - view.stamp) / NANOSECONDS:.1f} s: {' '.join(words)}"
        return tuple(links.values())


def _threatens(other: Neighbour) -> bool:
    """In the path now, still there when the actor arrives, and too near to stop for in comfort."""
    if other.clearance > 0 or other.gap < 0 or other.gap > SOON * other.closing or other.demand < HARD_BRAKING:
        return False
    if not (other.moves or other.label == "pedestrian" or is_parallel(other)) and other.demand < EMERGENCY:
        return False  # it may well line a bend that has not begun yet
    half_span = abs(other.offset) - other.clearance
    return abs(other.offset + other.moves * other.leftward * other.gap / other.closing) < half_span
