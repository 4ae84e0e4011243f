"""What every way of choosing causes offers."""

from typing import Protocol

from hats.explain.viewpoint import Viewpoint
from hats.qxg.graph import QxgGraph

Ranking = list[tuple[str, float]]
"""Ids and their scores from 0 to 1, best first."""


class Method(Protocol):
    """One object serves one actor, and may remember."""

    watched: tuple[str, ...]  # whom it wants measured in the next frame, wherever they are

    def observe(self, view: Viewpoint, graph: QxgGraph) -> None: ...

    def affirming(self) -> Ranking:
        """The road users that explain what the actor is doing."""
        ...

    def rejecting(self, action: str) -> Ranking:
        """The road users that speak against an action or a steering, whether or not the actor takes it."""
        ...
