"""The product's result: what deserves attention now."""

from dataclasses import dataclass

INPUT_STATES = ("ok", "stale", "absent")


@dataclass(frozen=True)
class Hazard:
    """What is unknown is None."""

    id: int  # stays the same for as long as the hazard lasts
    track: str | None
    entity: int | None  # its id in the newest scene graph
    label: str  # the track's class, or else the entity's
    mechanism: str
    side: str
    severity: str
    priority: float  # 0 to 1
    distance: float | None  # m from the ego's body to its nearest part
    closing_speed: float | None  # m/s, positive when the gap shrinks
    ttc: float | None  # s; None unless it is on a collision course
    position: tuple[float, float, float] | None  # metres in base_link
    evidence: str = ""  # what crashes of this kind have cost
    parts: tuple[int, ...] = ()  # further entities of the same track, such as a rider's bicycle
    light: str | None = None  # red, amber or green, for a traffic light that shows one

    @property
    def entities(self) -> tuple[int, ...]:
        return () if self.entity is None else (self.entity, *self.parts)


@dataclass(frozen=True)
class Hazards:
    stamp: int  # nanoseconds
    hazards: tuple[Hazard, ...]  # highest priority first
    camera_state: str  # of INPUT_STATES
    tracks_state: str
    camera_condition: str = "ok"  # of CONDITIONS
    explanation: str = ""  # the ego's action and its cause, lights and signs included
    cause_track: str | None = None
    cause_hazard: int | None = None  # the id of the light or sign that is the cause
    camera_stamp: int | None = None  # of the scene graph that the hazards' entities belong to
    warnings: tuple[str, ...] = ()  # why an empty list may not mean a clear road
