"""What tags and lists say of a hazard."""

from hats.fusion.hazards import Hazard
from hats.render.colours import WORDS

RANKED = 3
"""So many hazards stand out, with their rank."""

MOST_TAGS = 12


def name_of(hazard: Hazard) -> str:
    """Long ids, such as UUIDs, are cut to their start."""
    if hazard.track is not None:
        return f"{hazard.label} {hazard.track if len(hazard.track) < 32 else hazard.track[:8]}"
    return f"{hazard.light} light" if hazard.light else hazard.label


def measures_of(hazard: Hazard) -> str:
    distance = [] if hazard.distance is None else [f"{hazard.distance:.0f} m"]
    return ", ".join(distance + ([] if hazard.ttc is None else [f"{hazard.ttc:.1f} s"]))


def relation_of(hazard: Hazard) -> str:
    return f"{hazard.mechanism}, {hazard.side}"


def tag_of(hazard: Hazard, rank: int) -> list[str]:
    """The lines of a prominent hazard's tag. The first hazard has rank 1."""
    if rank > RANKED:
        return [f"{WORDS[hazard.severity]}: {relation_of(hazard)}"]
    name = f"{hazard.light} light" if hazard.light else hazard.label
    return [f"{rank}. {WORDS[hazard.severity]} {name} {measures_of(hazard)}".strip(), relation_of(hazard)]
