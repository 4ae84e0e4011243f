"""Scores a method on moments whose causes are labelled."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hats.explain.explainer import Explainer
from hats.explain.noise import with_noise
from hats.qxg.builder import QxgBuilder
from hats.scene.errors import InputError
from hats.scene.tracks import NANOSECONDS, Tracks


@dataclass(frozen=True)
class Moment:
    drive: str
    t: float  # s from the drive's first frame
    kind: str
    causes: frozenset[str]  # each is a right answer; with none, naming nothing is


def read_moments(path: Path) -> list[Moment]:
    moments = []
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            if line.strip():
                row = json.loads(line)
                if not isinstance(row["causes"], list):
                    raise TypeError
                causes = frozenset(map(str, row["causes"]))
                moments.append(Moment(str(row["drive"]), float(row["t"]), str(row["kind"]).lower(), causes))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}, line {number}: expected JSON with drive, t, kind and a list of causes"
            ) from error
    return moments


def judge(
    builder: QxgBuilder,
    explainer: Explainer,
    drives: Mapping[str, Sequence[Tracks]],
    moments: Sequence[Moment],
    noise_seed: int | None = None,
) -> list[tuple[Moment, bool]]:
    """Whether the first cause named in the frame nearest to each moment is right."""
    rng, verdicts = np.random.default_rng(noise_seed), []
    for name in sorted({moment.drive for moment in moments}):
        times = np.array([(tracks.stamp - drives[name][0].stamp) / NANOSECONDS for tracks in drives[name]])
        asked = defaultdict(list)
        for moment in moments:
            if moment.drive == name:
                asked[int(np.abs(times - moment.t).argmin())].append(moment)
        for index, tracks in enumerate(drives[name][: max(asked) + 1]):
            explainer.observe(builder.update(tracks if noise_seed is None else with_noise(tracks, rng)))
            for moment in asked[index]:
                named = explainer.explain().causes
                verdicts.append((moment, named[0].id in moment.causes if named else not moment.causes))
    return verdicts


def summary(verdicts: Sequence[tuple[Moment, bool]]) -> dict[str, list[bool]]:
    """Top-1, its share for each kind of cause, and abstention."""
    return {
        "top-1": [right for moment, right in verdicts if moment.causes],
        **{
            kind: [right for moment, right in verdicts if moment.kind == kind]
            for kind in ("lead", "crossing", "obstacle")
        },
        "abstention": [right for moment, right in verdicts if not moment.causes],
    }
