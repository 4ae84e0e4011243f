"""An actor's action and steering, from thresholds on its motion or from outside."""

import math
import re
from dataclasses import dataclass

from hats.explain.settings import ExplainerSettings
from hats.scene.classes import ACTIONS, STEERINGS
from hats.scene.errors import InputError

HELD_BACK = ("stop", "decelerate")

_SPELLINGS = {
    **{name: name for name in ACTIONS + STEERINGS},
    **dict.fromkeys(("stopped", "stopping"), "stop"),
    **dict.fromkeys(("accelerating", "acceleration"), "accelerate"),
    **dict.fromkeys(("decelerating", "deceleration", "brake", "braking"), "decelerate"),
    "cruising": "cruise",
}
_FILLERS = ("steer", "steering", "turn", "turning", "and")

RELEASE = 0.5  # a state ends at this share of the threshold at which it began
SMOOTHING = 0.3  # s
WOBBLE = 1.0  # rad/s for each metre of noise, at one frame a second
DWELL = 0.3  # s for which a new state must hold
SURE = 5.0  # thresholds: so hard a change counts at once


def parse_action(text: str) -> tuple[str | None, str | None]:
    """The action and the steering in a text like "Stop" or "cruise left". What it leaves out is None."""
    words = [_SPELLINGS.get(word) for word in re.findall(r"[^\W_]+", text.lower()) if word not in _FILLERS]
    actions, steerings = [w for w in words if w in ACTIONS], [w for w in words if w in STEERINGS]
    if not words or None in words or len(actions) > 1 or len(steerings) > 1:
        raise InputError(
            f"{text[:60]!r} is not an action: give one of {', '.join(ACTIONS)}, one of {', '.join(STEERINGS)}, or both"
        )
    return next(iter(actions), None), next(iter(steerings), None)


@dataclass
class _Debounced:
    state: str
    waited: float = 0.0

    def offer(self, state: str, dt: float, at_once: bool) -> None:
        self.waited = 0.0 if state == self.state else self.waited + dt
        if at_once or self.waited > DWELL - 1e-6:
            self.state, self.waited = state, 0.0


class ActionExtractor:
    """Looks only backwards, and counts in seconds, so that an action means the same at any frame rate."""

    def __init__(self, settings: ExplainerSettings) -> None:
        self._settings = settings
        self._action, self._steering = _Debounced("cruise"), _Debounced("straight")
        self._acceleration = self._yaw_rate = 0.0
        self._first = True

    def update(self, dt: float, speed: float, acceleration: float, yaw_rate: float, noise: float) -> tuple[str, str]:
        """`noise` is the tracker's error in metres. The wobble in a box's heading grows with it."""
        settings, action, steering = self._settings, self._action.state, self._steering.state
        share = 1.0 if self._first else -math.expm1(-dt / SMOOTHING)
        self._acceleration += share * (acceleration - self._acceleration)
        self._yaw_rate += share * (yaw_rate - self._yaw_rate)

        threshold = settings.action_acceleration if self._acceleration > 0 else settings.action_deceleration
        surge = self._acceleration / threshold
        stands = speed < settings.stop_speed * (1.5 if action == "stop" else 1.0)
        action = "stop" if stands else _band(surge, action, "accelerate", "cruise", "decelerate")
        turn = 0.0 if stands else self._yaw_rate / (settings.steering_rate + WOBBLE * noise * math.sqrt(dt))
        steering = _band(turn, steering, "left", "straight", "right")

        self._action.offer(action, dt, self._first or (abs(surge) > SURE and self._action.state == "cruise"))
        self._steering.offer(steering, dt, self._first)
        self._first = False
        return self._action.state, self._steering.state


def _band(thresholds: float, current: str, high: str, middle: str, low: str) -> str:
    if thresholds > (RELEASE if current == high else 1.0):
        return high
    return low if -thresholds > (RELEASE if current == low else 1.0) else middle
