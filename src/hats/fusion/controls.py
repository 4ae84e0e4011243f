"""Lights and signs as the cause of what the ego does, which tracks alone cannot show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hats.explain.explanation import Explanation, Reason
from hats.fusion.hazards import Hazard

HOLDING = {"stop": "Stopped", "decelerate": "Slowing down"}
FARTHEST_LIGHT, FARTHEST_SIGN = 60.0, 25.0  # m
OVERHEAD = 15.0  # m: a nearer light may leave the picture while the ego waits under it


@dataclass(frozen=True)
class Control:
    """The light or sign that holds the ego back, or has just let it go."""

    hazard: Hazard
    is_in_view: bool = True

    @property
    def name(self) -> str:
        return self.hazard.label


def _holds(hazard: Hazard) -> bool:
    if hazard.mechanism != "control" or hazard.light == "green":
        return False
    is_light = hazard.label == "traffic light"
    warns = hazard.severity in ("caution", "imminent")
    return (warns or hazard.light is not None) and (hazard.distance or 0) < (
        FARTHEST_LIGHT if is_light else FARTHEST_SIGN
    )


def governing(before: Control | None, explanation: Explanation, hazards: Sequence[Hazard]) -> Control | None:
    """What governs the ego now, given what did a frame ago."""
    lights = [hazard for hazard in hazards if hazard.mechanism == "control" and hazard.light]
    greens = [hazard for hazard in lights if hazard.light == "green"]
    if explanation.action == "accelerate":
        return Control(greens[0]) if before and greens and before.name == "traffic light" else None
    if explanation.action not in HOLDING:
        return None
    if holding := [hazard for hazard in hazards if _holds(hazard)]:
        return Control(max(holding, key=lambda hazard: hazard.light is not None))
    if before and greens:
        return Control(greens[0])
    if before and before.hazard.light != "green" and (before.hazard.distance or 0) < OVERHEAD:
        return Control(before.hazard, is_in_view=False)
    return None


def is_the_cause(control: Control, explanation: Explanation) -> bool:
    return not explanation.causes and (control.hazard.light == "green") == (explanation.action == "accelerate")


def explained_with(control: Control, explanation: Explanation) -> Explanation:
    """The light or sign is the cause where no road user is, and otherwise only its colour is told."""
    light = control.hazard.light if control.is_in_view else None
    if not is_the_cause(control, explanation):
        told = f"{explanation.text.removesuffix('.')}; the traffic light is {light}."
        return replace(explanation, text=told) if light else explanation
    if explanation.action == "accelerate":
        text = "Moving off, as the traffic light has turned green"
    else:
        text = f"{HOLDING[explanation.action]} for the {control.name} ahead" + (f", which is {light}" if light else "")
    for reason in (explanation.unheeded + explanation.against)[:1]:
        text += f", although {reason.text}"
    seen = f"control, {control.hazard.side}, {control.hazard.severity}" if control.is_in_view else "out of view"
    state = f"is {light}" if light else "governs the lane"
    cause = Reason(control.name, control.name, control.hazard.priority, f"the {control.name} ahead {state}", (seen,))
    return replace(explanation, text=f"{text}.", causes=(cause,))
