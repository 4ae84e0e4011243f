"""The default method's classifier: is a road user in this relation to the actor's path in its way?"""

import math
from collections.abc import Sequence

from hats.explain.driving_relations import IN_PATH
from hats.explain.surroundings import NOTICED, Neighbour

ROLES = ("leader", "waiting_vehicle", "obstacle", "person", "crossing_person", "crossing_vehicle", "oncoming_vehicle")
"""Each role has its own logistic regression, on these cues:"""

CUES = ("bias", "clearance", "clearance_soon", "remoteness")
FIXTURES = ("barrier", "traffic_cone")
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
    return other.entry > -0.5 and other.soon < NOTICED


def cues_of(other: Neighbour) -> tuple[float, float, float, float]:
    """Each is zero at the front bumper. None shrinks as the actor slows down, or the action would give itself away."""
    speed = other.closing + other.along
    remoteness = (max(other.entry, 0.0) + max(-other.closing, 0.0)) / (12.0 + 2.5 * speed)
    return 1.0, math.log1p(max(other.clearance, 0.0)), max(other.soon + 0.2, 0.0), remoteness * remoteness


def in_the_way(other: Neighbour, weights: Sequence[Sequence[float]]) -> float:
    if not is_candidate(other):
        return 0.0
    logit = sum(weight * cue for weight, cue in zip(weights[role_of(other)], cues_of(other), strict=True))
    return 0.5 + 0.5 * math.tanh(logit / 2)


def counterfactuals(holds: dict[str, float], around: dict[str, Neighbour]) -> dict[str, float]:
    """How much freer the way up to each road user is without it. What stands behind another makes no difference."""
    free, differences = 1.0, {}
    for name in sorted(holds, key=lambda name: (not around[name].is_ahead, around[name].gap)):
        differences[name] = free * holds[name]
        if around[name].soon < IN_PATH and around[name].is_ahead:
            free *= 1 - holds[name]
    return differences
