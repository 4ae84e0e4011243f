"""How the embedding is shaped and trained."""

from dataclasses import dataclass

from hats.scene.errors import InputError
from hats.scene.settings import Settings, setting

ATTENTION_HEADS = 8
LEAKS = ("none", "literals", "edges")


@dataclass(frozen=True)
class EmbeddingSettings(Settings):
    hops: int = setting(3, "rounds of message passing", within=(1, 6))
    dimension: int = setting(64, "length of a node's vector", within=(8, 512))
    steps: int = setting(3000, "training steps; the one that validates best is kept", within=(1, 1_000_000))
    batch: int = setting(128, "crashes in a step", within=(8, 4096))
    learning_rate: float = setting(0.007, "at its peak", within=(1e-6, 1.0))
    weight_decay: float = setting(0.2, "of every weight", within=(0.0, 10.0))
    hidden_share: float = setting(
        0.2, "of a step's edges, hidden from message passing and asked for", within=(0.01, 0.9)
    )
    usual_share: float = setting(
        0.65, "a missing edge is not taught as false where such edges exist more often than this", within=(0.0, 1.0)
    )
    seed: int = setting(0, "of the split and of training", within=(0, 2**31))
    leak: str = setting(
        "none",
        "to measure a leak, never to use: show the literals that repeat a held-out edge, or the held-out edges too",
        choices=LEAKS,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dimension % ATTENTION_HEADS:
            raise InputError(f"parameter dimension is {self.dimension}, but must be a multiple of {ATTENTION_HEADS}")
