"""A drive's explanations as a short list: one episode for each stretch with the same action, steering and cause."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from hats.explain.actions import HELD_BACK
from hats.explain.explanation import Explanation, Reason
from hats.explain.wording import UNKNOWN_MOTION
from hats.scene.tracks import NANOSECONDS

BRIEF = int(1.25 * NANOSECONDS)  # a stretch this short with nobody new in it is not worth a line
LONGEST_GAP = 3 * NANOSECONDS


@dataclass(frozen=True)
class Episode:
    start: int  # nanoseconds
    end: int  # the next episode's start, or the last stamp
    explanation: Explanation  # of its most telling frame

    @property
    def action(self) -> str:
        return self.explanation.action

    @property
    def steering(self) -> str:
        return self.explanation.steering

    @property
    def text(self) -> str:
        return self.explanation.text

    @property
    def causes(self) -> tuple[Reason, ...]:
        return self.explanation.causes


def episodes(explanations: Iterable[Explanation]) -> list[Episode]:
    """Takes one actor's explanations in order, and keeps only one of them an episode."""
    stretches: list[Episode] = []
    for explanation in explanations:
        if explanation.text == UNKNOWN_MOTION:
            continue
        stretch = Episode(explanation.stamp, explanation.stamp, explanation)
        if stretches and 0 <= stretch.start - stretches[-1].end <= LONGEST_GAP:
            stretches[-1] = replace(stretches[-1], end=stretch.start)
        _append(stretches, stretch)
    merged: list[Episode] = []
    for stretch, following in zip(stretches, [*stretches[1:], None], strict=False):
        is_brief = stretch.end - stretch.start < BRIEF and (
            following or (merged and stretch.action == merged[-1].action)
        )
        if is_brief and merged and merged[-1].end == stretch.start and not _adds(stretch, merged[-1]):
            merged[-1] = replace(merged[-1], end=stretch.end)
        else:
            _append(merged, stretch)
    return merged


def _subject(explanation: Explanation) -> tuple[str, list[str], bool, bool, str]:
    drives_on_despite = explanation.action not in HELD_BACK and bool(explanation.against)
    cause = [reason.id for reason in explanation.causes[:1]]
    return explanation.action, cause, bool(explanation.unheeded), drives_on_despite, explanation.steering


def _append(stretches: list[Episode], new: Episode) -> None:
    last = stretches[-1] if stretches else None
    if last and last.end == new.start and _subject(last.explanation) == _subject(new.explanation):
        telling = max(last.explanation, new.explanation, key=lambda e: (bool(e.steering_causes), bool(e.against)))
        stretches[-1] = Episode(last.start, new.end, telling)
    else:
        stretches.append(new)


def _adds(stretch: Episode, before: Episode) -> bool:
    """Whether a brief stretch still tells of something: a failure to react, or a hold-up with a new cause."""
    _, cause, unheeded, *_ = _subject(stretch.explanation)
    is_new = bool(cause) and (cause != _subject(before.explanation)[1] or before.action not in HELD_BACK)
    return unheeded or (is_new and stretch.action in HELD_BACK)
