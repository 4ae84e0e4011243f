"""The graph's parameters."""

from dataclasses import dataclass

from hats.scene.errors import InputError
from hats.scene.settings import Settings, setting


@dataclass(frozen=True)
class QxgSettings(Settings):
    calculi: tuple[str, ...] = setting(
        ("qdc", "ra", "qtc", "star"), "The calculi on every edge: built-in names, or paths of your own .py files"
    )
    qdc_distances: tuple[float, ...] = setting(
        (5.0, 30.0, 50.0), "Where very_close, close and far end, between centres", "m", (0.01, 1000.0)
    )
    ra_tolerance: float = setting(0.05, "Edges of two boxes that are this near count as level", "m", (0.0, 1.0))
    qtc_speed: float = setting(0.4, "A slower approach or retreat counts as neither", "m/s", (0.0, 10.0))
    track_memory: float = setting(2.0, "A track that is unseen for longer starts afresh", "s", (0.1, 60.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.qdc_distances) != 3 or list(self.qdc_distances) != sorted(set(self.qdc_distances)):
            raise InputError(f"parameter qdc_distances is {list(self.qdc_distances)}; give three rising distances")
