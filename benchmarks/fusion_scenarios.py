"""The simulated scenarios from tracks alone, over 10 seeds with speeds from 6 to 14 m/s, at three levels of noise."""

import numpy as np

from hats.datasets.simulator.scenarios import simulate
from hats.fusion.fuser import Fuser
from hats.qxg.builder import QxgBuilder
from hats.qxg.drives import tracks_of
from hats.scene.tracks import NANOSECONDS

NAMES = (
    "crossing",
    "child",
    "cut-in",
    "lead-brakes",
    "left-turn",
    "turn-across",
    "hidden-pedestrian",
    "cyclist",
    "empty-road",
)
NOISES = (0.0, 0.15, 0.3)
SPEEDS = np.linspace(6, 14, 10)


def outcome(name: str, seed: int, noise: float) -> tuple[bool, bool]:
    """Whether a due alert was missed, and whether one was raised that is not due."""
    drive = simulate(name, seed, speed=SPEEDS[seed % len(SPEEDS)], noise=noise)
    builder, fuser, alerts = QxgBuilder(), Fuser(), []
    for tracks in tracks_of(drive):
        fuser.observe_frame(builder.update(tracks))
        t = (tracks.stamp - drive.origin) / NANOSECONDS
        alerts += [(t, hazard.track) for hazard in fuser.hazards().hazards if hazard.severity == "imminent"]
    due = [answer for answer in drive.answers if answer.severity == "imminent"]
    allowed = {answer.track for answer in drive.answers if answer in due or answer.may_be_imminent}
    met = all(any(track == answer.track and answer.start <= t <= answer.end for t, track in alerts) for answer in due)
    return not met, any(track not in allowed for _, track in alerts)


def main() -> None:
    print("| runs with a missed / false alert", *(f"noise {noise} m" for noise in NOISES), sep=" | ", end=" |\n")
    print("|---|---|---|---|")
    for name in NAMES:
        # The thresholds were chosen on seeds under 20.
        totals = (np.sum([outcome(name, seed, noise) for seed in range(100, 110)], axis=0) for noise in NOISES)
        print(f"| `{name}` | {' | '.join(f'{missed} / {false}' for missed, false in totals)} |")


if __name__ == "__main__":
    main()
