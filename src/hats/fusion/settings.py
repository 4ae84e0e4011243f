"""Fusion's parameters."""

from dataclasses import dataclass

from hats.scene.settings import Settings, setting


@dataclass(frozen=True)
class FusionSettings(Settings):
    imminent_time: float = setting(2.0, "A collision that is due within this time is imminent", "s", (0.5, 4.0))
    caution_time: float = setting(4.0, "A collision that is due within this time calls for caution", "s", (0.5, 6.0))
    severity_hold: float = setting(0.9, "How long a severity outlasts its reason; 0 is no smoothing", "s", (0.0, 5.0))
    input_timeout: float = setting(0.8, "An input that is silent for longer is stale", "s", (0.05, 60.0))
