"""Frames of the graph to explanations, for the ego as they come and for any other road user on request."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hats.explain.account import Account
from hats.explain.actions import parse_action
from hats.explain.anomalies import Anomalies
from hats.explain.baselines import NearestMethod
from hats.explain.blame_method import BlameMethod
from hats.explain.explanation import Explanation, Reason
from hats.explain.method import Method
from hats.explain.paper_method import PaperMethod
from hats.explain.settings import BASELINES, DEFAULT_METHOD, ExplainerSettings
from hats.explain.storage import load_classifiers, load_model
from hats.qxg.frame import QxgFrame
from hats.qxg.graph import QxgGraph
from hats.scene.errors import InputError
from hats.scene.tracks import EGO, NANOSECONDS, Tracks


class Explainer:
    """`graph` is the window that it keeps."""

    def __init__(self, settings: ExplainerSettings | None = None) -> None:
        self.settings = settings or ExplainerSettings()
        model = load_model(self.settings.explainer_model)
        self._new_method = _method_maker(self.settings, model.weights.tolist())
        self._unusual = Anomalies(model.frequencies)
        self.graph = QxgGraph(self.settings.window)
        self._anomalies: tuple[Reason, ...] = ()
        self._accounts: dict[str, Account] = {}
        self._warm_up()

    def update(self, frame: QxgFrame, action: str | None = None) -> Explanation:
        """Explains the ego. `action`, such as "stop" or "cruise left", replaces the one that its motion shows."""
        self.observe(frame, {EGO: action} if action else {})
        return self.explain(EGO)

    def observe(self, frame: QxgFrame, actions: dict[str, str] | None = None) -> None:
        """Takes in a frame, and any actors' actions from outside, without putting anything into words."""
        actions = actions or {}
        for action in actions.values():
            parse_action(action)
        stamp, window = frame.tracks.stamp, self.settings.window * NANOSECONDS
        self.graph.add(frame)
        self._anomalies = self._unusual.update(frame)
        self._accounts = {name: kept for name, kept in self._accounts.items() if 0 <= stamp - kept.view.stamp <= window}
        for actor in {EGO, *actions}.intersection(frame.tracks.ids):
            self._account_of(actor, actions.get(actor))

    def explain(self, actor: str = EGO, why_not: str | None = None, *, chains: bool = True) -> Explanation:
        """Explains a road user of the newest frame. With `why_not`, `against` is what speaks against that action."""
        if not self.graph.frames:
            raise InputError("no tracks have come yet")
        ids = self.graph.frames[-1].tracks.ids
        if actor not in ids:
            raise InputError(f"the newest frame has no road user {actor!r}; it has {listing(ids)}")
        alternative = next(filter(None, parse_action(why_not))) if why_not else None
        return self._account_of(actor).explanation(alternative, self._anomalies, chains)

    def _account_of(self, actor: str, given: str | None = None) -> Account:
        """Brought up to date from the window, so that only the actors that someone asks about cost anything."""
        account = self._accounts.get(actor)
        unread: list[QxgFrame] = []
        for frame in reversed(self.graph.frames):
            if account and frame.tracks.stamp <= account.view.stamp and (unread or frame is account.view.frame):
                break
            unread.append(frame)
        for frame in reversed(unread):
            if actor in frame.tracks.ids:
                row = frame.tracks.ids.index(actor)
                if account is None or frame.ages[row] == 0:  # its id may have gone to another road user
                    account = Account(actor, self.settings, self._new_method(), self.graph)
                account.observe(frame, row, given if frame is unread[0] else None)
        assert account is not None
        self._accounts[actor] = account
        return account

    def _warm_up(self) -> None:
        """Compiling, or loading what was compiled, happens here and not on the first message."""
        tracks = Tracks(0, (EGO,), np.zeros(1, np.uint8), np.ones((1, 7)))
        zero, relations = np.zeros(1), np.zeros((0, 1, 1), np.uint8)
        frame = QxgFrame(tracks, np.zeros((1, 2)), zero, zero, zero, (), relations)
        self._unusual.update(frame)
        Account(EGO, self.settings, self._new_method(), self.graph).view.update(frame, 0)


def listing(ids: tuple[str, ...], most: int = 12) -> str:
    return ", ".join(ids[:most]) + (f" and {len(ids) - most} more" if len(ids) > most else "")


def _method_maker(settings: ExplainerSettings, weights: list[list[float]]) -> Callable[[], Method]:
    name = settings.explainer_method
    if name == DEFAULT_METHOD:
        return partial(BlameMethod, weights, settings.cause_threshold)
    if name in BASELINES:
        return partial(NearestMethod, in_lane=name == "nearest_in_lane")
    return partial(PaperMethod, load_classifiers(name, settings.explainer_model), settings.chain_step)
