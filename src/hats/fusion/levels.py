"""Severities as numbers, which can be compared."""

from hats.scene.classes import SEVERITIES

IRRELEVANT = -1
LOW, INFO, CAUTION, IMMINENT = range(len(SEVERITIES))


def priority_of(severity: int, urgency: float) -> float:
    """Each of the five levels has a fifth of the range, so that no hazard outranks a more severe one."""
    return (severity - IRRELEVANT + 0.01 + 0.98 * urgency) / (len(SEVERITIES) + 1)
