"""Why an actor does what it does, at one instant."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    """One road user's part in an explanation."""

    id: str
    label: str  # of TRACK_CLASSES
    score: float  # 0 to 1
    text: str
    chain: tuple[str, ...] = ()  # the relations behind it, oldest first
    other: str = ""  # in an anomaly, the id of the pair's other road user


@dataclass(frozen=True)
class Explanation:
    stamp: int  # nanoseconds
    actor: str
    action: str  # of ACTIONS
    steering: str  # of STEERINGS
    text: str  # one plain sentence
    causes: tuple[Reason, ...] = ()  # best first; empty when no road user explains the action
    against: tuple[Reason, ...] = ()  # what speaks for another action
    steering_causes: tuple[Reason, ...] = ()  # what it swerves round; unless it is slowing down, among the causes too
    anomalies: tuple[Reason, ...] = ()
    unheeded: tuple[Reason, ...] = ()  # in the path, and the actor is not reacting to it
