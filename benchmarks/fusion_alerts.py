"""How often motion calls a track imminent on real drives, none of which has a crash. Needs HATS_DATA.

The thresholds were chosen on the even-numbered drives, and revised after reading the alerts of the odd ones.
"""

import os
from collections import Counter
from pathlib import Path

from hats.datasets.drive import Drive
from hats.datasets.opening import drives_in
from hats.fusion.fuser import Fuser
from hats.qxg.builder import QxgBuilder
from hats.qxg.drives import tracks_of
from hats.scene.tracks import NANOSECONDS

SETS = {"nuScenes": "nuscenes-val150", "KITTI": "tracks/kitti", "SparseDrive's tracker": "tracks/sparsedrive"}


def alerts_in(drive: Drive) -> Counter:
    """One track's run of imminent frames is one alert."""
    builder, fuser = QxgBuilder(), Fuser(body=drive.body)
    alerts, before = 0, set()
    for tracks in tracks_of(drive):
        fuser.observe_frame(builder.update(tracks))
        now = {hazard.track for hazard in fuser.hazards().hazards if hazard.severity == "imminent"}
        alerts, before = alerts + len(now - before), now
    return Counter(alerts=alerts, minutes=(tracks.stamp - drive.origin) / NANOSECONDS / 60)


def main() -> None:
    print("| alerts a minute | even drives | odd drives |\n|---|---|---|")
    for name, folder in SETS.items():
        halves = [Counter(), Counter()]
        for drive in drives_in(Path(os.environ["HATS_DATA"]) / folder):
            halves[int(drive.name[-1]) % 2].update(alerts_in(drive))
        cells = (
            f"{half['alerts'] / half['minutes']:.2f} ({half['alerts']} in {half['minutes']:.1f} min)" for half in halves
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
