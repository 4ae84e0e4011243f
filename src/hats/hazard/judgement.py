"""The network's verdict on each entity of a frame, as chances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hats.hazard.cues import Cues
from hats.scene.classes import CAMERA_SIDES, MECHANISMS, SEVERITIES

PRIORITIES = np.array([0.2, 0.45, 0.7, 1.0])
"""Of a certain hazard of each severity."""

PROOF = np.array([0.5, 0.5, 0.4, 0.2])
"""The relevance that an entity of each severity needs: the graver a miss would be, the less."""


@dataclass(frozen=True)
class Judgement:
    """A row for each id, 0 included. Mechanism, side and severity are chances given that the entity is relevant."""

    relevance: NDArray[np.float64]
    mechanism: NDArray[np.float64]
    side: NDArray[np.float64]
    severity: NDArray[np.float64]

    @classmethod
    def from_logits(cls, logits: Sequence[NDArray], cues: Cues, entities: int) -> "Judgement":
        """`logits` are one frame's four outputs, whose first rows belong to the cues' entities."""
        heads, candidates = [], cues.entities
        for head in logits:
            shared = head[cues.riders]  # a two-wheeler is the hazard that its rider is
            odds = np.exp(shared - shared.max(axis=1, keepdims=True))
            heads.append(np.zeros((entities + 1, head.shape[1])))
            heads[-1][candidates] = odds / odds.sum(axis=1, keepdims=True)
        return cls(heads[0][:, 1], *heads[1:])

    @property
    def relevant(self) -> NDArray[np.bool_]:
        return self.relevance > self.severity @ PROOF  # (6)

    @property
    def relations(self) -> list[tuple[str | None, str | None, str | None]]:
        """The likeliest mechanism, side and severity by name, if the entity is relevant."""
        likeliest = (chances.argmax(axis=1).tolist() for chances in (self.mechanism, self.side, self.severity))
        return [
            (MECHANISMS[mechanism], CAMERA_SIDES[side], SEVERITIES[severity]) if relevant else (None, None, None)
            for relevant, mechanism, side, severity in zip(self.relevant.tolist(), *likeliest, strict=True)
        ]

    @property
    def priority(self) -> NDArray[np.float64]:
        return self.relevance * (self.severity @ PRIORITIES)
