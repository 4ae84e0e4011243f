"""Qualitative relations that say what drivers mean: the place on my path, the time gap and the closing speed."""

from hats.explain.surroundings import Neighbour

IN_PATH = 0.3  # m of clearance: nobody plans to pass closer


def place(other: Neighbour) -> str:
    if not other.is_ahead:
        if other.rear_gap < 0:
            return "alongside"
        return "following" if other.clearance < IN_PATH else "behind"
    if other.clearance < IN_PATH:
        return "crossing" if other.crosses else "in_path"
    if other.soon < IN_PATH:
        return "entering"
    if other.crosses:
        return "leaving" if other.leftward * other.offset > 0 else "nearing"
    return "beside_path"


def time_gap(other: Neighbour) -> str:
    """How soon the actor is where the other is now, or a follower where the actor is."""
    gap, speed = (other.gap, other.closing + other.along) if other.is_ahead else (other.rear_gap, other.along)
    if speed < 0.4:
        return "at_rest"
    return "under_1s" if gap < speed else "under_2s" if gap < 2 * speed else "under_4s" if gap < 4 * speed else "long"


def approach(other: Neighbour) -> str:
    closing = other.closing if other.is_ahead else -other.closing
    return "closing_fast" if closing > 3 else "closing" if closing > 0.5 else "steady" if closing > -0.5 else "opening"


def relations(other: Neighbour) -> str:
    return f"place={place(other)} time_gap={time_gap(other)} approach={approach(other)}"
