"""Relations into plain sentences."""

import math
from collections.abc import Sequence

from hats.explain.actions import HELD_BACK
from hats.explain.blame import FIXTURES
from hats.explain.driving_relations import approach, place
from hats.explain.explanation import Explanation, Reason
from hats.explain.surroundings import Neighbour
from hats.scene.tracks import EGO

UNKNOWN_MOTION = "Its motion is not known yet."
_DOING = {"stop": "Stopped", "decelerate": "Slowing down", "accelerate": "Speeding up", "cruise": "Cruising"}
_TO = {
    "stop": "stop", "decelerate": "slow down", "accelerate": "speed up", "cruise": "cruise",
    "left": "steer left", "right": "steer right", "straight": "keep straight",
}  # fmt: skip
_TOKEN = 32  # an id this long is a hash or a UUID, which its start identifies


def name_of(track: str, label: str) -> str:
    if track == EGO:
        return "the ego vehicle"
    kind = "object" if label == "other" else label.replace("_", " ")
    return f"{kind} {track[:8] if len(track) >= _TOKEN else track}"


def clause(other: Neighbour, held_back: bool) -> str:
    """What a road user is doing, as the actor sees it."""
    return f"{name_of(other.id, other.label)} {_doing(other, held_back)}"


def _doing(other: Neighbour, held_back: bool) -> str:
    where, side = place(other), "left" if other.offset > 0 else "right"
    ahead, source = f"{_metres(other.gap)} ahead", "right" if other.leftward > 0 else "left"
    oncoming = other.moves and other.along < 0 and not other.crosses
    if where == "following":
        how = {"closing_fast": "closing fast", "closing": "closing"}.get(approach(other))
        return f"is {how or ('following' if other.moves else 'standing')}, {_metres(other.rear_gap)} behind"
    if where in ("alongside", "behind"):
        if oncoming:
            return f"has just passed on the {side}"
        return f"is {'alongside' if where == 'alongside' else f'{_metres(other.rear_gap)} behind'}, on the {side}"
    if where == "crossing":
        return f"is crossing {ahead}, from the {source}"
    if where == "entering":
        return f"is {'oncoming and ' * oncoming}entering the path {ahead}, from the {side}"
    if where == "nearing":
        return f"is heading for the path {ahead}, from the {side}"
    if where == "leaving":
        return f"is leaving the path {ahead}, to the {side}"
    spot = f"in the path, {ahead}" if where == "in_path" else f"beside the path, {ahead} on the {side}"
    if other.label in FIXTURES:
        return f"is {spot}"
    if oncoming or not other.moves:
        return f"is {'oncoming' if oncoming else 'standing'} {spot}"
    if other.closing > 0.5:
        return f"is moving more slowly {spot}"
    return f"is {'pulling away' if other.closing < -0.5 and not held_back else 'moving'} {spot}"


def _metres(distance: float) -> str:
    return f"{math.floor(distance + 0.5)} m" if distance >= 0.5 else "just"


def sentence(explanation: Explanation) -> str:
    """The action, its cause, and any conflict or failure to react."""
    e = explanation
    swerved = {reason.id for reason in e.steering_causes}
    causes = [reason for reason in e.causes if reason.id not in swerved or e.action in HELD_BACK]
    text = _DOING[e.action]
    if e.steering_causes:
        text += f" and swerving {e.steering} round {name_of(e.steering_causes[0].id, e.steering_causes[0].label)}"
    elif e.steering != "straight":
        text += f" and steering {e.steering}"
    if causes and causes[0].id not in swerved:
        text += f" {'because' if e.action in HELD_BACK else 'as'} {causes[0].text}"
    elif not swerved and (e.action in HELD_BACK or not (e.against or e.unheeded)):
        text += ": no road user explains this"
    if e.unheeded:
        text += f", with no reaction although {e.unheeded[0].text}"
    elif e.against and e.against[0].id not in swerved:
        text += f", although {e.against[0].text}"
    return text + "."


def why_not_sentence(action: str, reasons: Sequence[Reason]) -> str:
    answer = ", and ".join(reason.text for reason in reasons) or "no road user speaks against it"
    return f"Why not {_TO[action]}: {answer}."
