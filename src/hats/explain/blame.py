"""The default method's classifier: is a road user in this relation to the actor's path in its way?"""

import math
import operator
from collections.abc import Sequence

from hats.explain.driving_relations import IN_PATH
from hats.explain.surroundings import NOTICED, Neighbour

ROLES = ("leader", "waiting_vehicle", "obstacle", "person", "crossing_person", "crossing_vehicle", "oncoming_vehicle")
"""Each role has its own logistic regression, on these cues:"""

CUES = ("bias", "clearance", "clearance_soon", "remoteness", "bend")
FIXTURES = ("barrier", "traffic_cone")
OPENING = 3.0  # s: what draws away counts as being where it will be by then
ARRIVES = 1.0  # s
ABREAST = 1.0  # m: neither of two so level hides the other
ASKEW = math.sin(0.5)  # a standing vehicle that is turned further from the path is parked, not queueing


def role_of(other: Neighbour) -> int:
    if other.label == "pedestrian" or (other.label == "bicycle" and other.moves):
        name = "crossing_person" if other.crosses else "person"
    elif other.label in FIXTURES:
        name = "obstacle"
    elif not other.moves:
        name = "waiting_vehicle" if abs(math.sin(other.heading)) < ASKEW else "obstacle"
    elif other.crosses:
        name = "crossing_vehicle"
    else:
        name = "leader" if other.along > 0 else "oncoming_vehicle"
    return ROLES.index(name)


def is_candidate(other: Neighbour) -> bool:
    """Only what is, or soon will be, in front can hold an actor back."""
    passing = other.entry < 0.5 and other.clearance > -0.4 and not other.moves and other.label != "pedestrian"
    return not passing and other.entry > -0.5 and other.soon < NOTICED


def cues_of(other: Neighbour, role: int) -> tuple[float, ...]:
    """Each is zero at the front bumper. None shrinks as the actor slows down, or the action would give itself away."""
    speed = other.closing + other.along
    # A standing driver gives way to what is about to arrive, and pulls up close to a cone but not to a queue.
    arrives = ARRIVES * min(other.along, 0.0) if speed < 1.0 else 0.0
    headway = (6.0 if ROLES[role] == "obstacle" else 12.0) + 2.5 * speed
    remoteness = (max(other.entry + arrives, 0.0) + OPENING * max(-other.closing, 0.0)) / headway
    return (
        1.0,
        math.log1p(max(other.clearance, 0.0)),
        max(other.soon + 0.2, 0.0),
        remoteness * remoteness,
        abs(other.bend),
    )


def in_the_way(other: Neighbour, weights: Sequence[Sequence[float]]) -> float:
    if not is_candidate(other):
        return 0.0
    role = role_of(other)
    logit = sum(map(operator.mul, weights[role], cues_of(other, role)))
    return 0.5 + 0.5 * math.tanh(logit / 2)


def counterfactuals(holds: dict[str, float], around: dict[str, Neighbour]) -> dict[str, float]:
    """How much freer the way up to each road user is without it. What stands behind another makes no difference."""
    blockers = [
        (around[name].gap, hides) for name, hold in holds.items() if (hides := hold * _blocks(around[name])) > 0.1
    ]
    return {
        name: hold * math.prod(1 - nearer for gap, nearer in blockers if gap < around[name].gap - ABREAST)
        for name, hold in holds.items()
    }


def _blocks(other: Neighbour) -> float:
    """1 in the path, and less the further it still has to come."""
    return math.exp(-max(other.clearance, 0.0) / 2) if other.soon < IN_PATH and other.is_ahead else 0.0
