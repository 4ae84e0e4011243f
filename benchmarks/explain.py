"""Tracks to explanation, `hats explain` on an hour of tracks, start-up and training: python benchmarks/explain.py"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from hats.explain.explainer import Explainer
from hats.qxg.builder import QxgBuilder
from hats.qxg.dense_traffic import traffic
from hats.scene.classes import TRACK_CLASSES


def write_csv(path: Path, boxes: int, frames: int) -> None:
    with path.open("w") as file:
        file.write("t,id,class,x,y,z,length,width,height,yaw\n")
        for tracks in traffic(boxes, frames):
            line = f"{tracks.stamp / 1e9:.1f},%s,%s{',%.2f' * 7}\n"
            rows = zip(tracks.ids, tracks.classes.tolist(), tracks.boxes.tolist(), strict=True)
            file.writelines(line % (name, TRACK_CLASSES[label], *box) for name, label, box in rows)


def run(*arguments: object) -> tuple[float, float]:
    """A `hats` command's seconds, and its peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "hats", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"hats {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="the long drive's length (default: %(default)s)")
    arguments = parser.parse_args()
    for boxes in (20, 160, 500):
        builder, explainer, taken = QxgBuilder(), Explainer(), []
        for tracks in traffic(boxes, 1000, rate=20):
            start = time.perf_counter()
            explainer.update(builder.update(tracks))
            taken.append(1000 * (time.perf_counter() - start))
        median, tail = np.percentile(taken, [50, 99])
        print(f"| tracks to explanation, {boxes} boxes | {median:.2f} / {tail:.2f} ms | – | – |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder) / "short.csv", Path(folder) / "long.csv"
        write_csv(short, 30, 200)
        seconds = np.median([run("explain", short)[0] for _ in range(3)])
        print(f"| `hats explain`, a drive of 20 s | {seconds:.2f} s | – | – |", flush=True)
        write_csv(long, 100, round(arguments.minutes * 600))
        seconds, megabytes = run("explain", long, "--json")
        print(
            f"| `hats explain --json`, {arguments.minutes:g} min of 100 boxes at 10 Hz | {seconds:.1f} s, "
            f"{megabytes:.0f} MB | real time | {60 * arguments.minutes / seconds:.0f}× |"
        )
        data = Path(os.environ.get("HATS_DATA", folder)) / "nuscenes-val150"
        if not data.is_dir():
            print("| `hats train explainer` | not run: needs nuscenes-val150 under HATS_DATA | – | – |")
            return
        for scenes, only in (("a tenth of 150", "*7"), ("150", "*")):
            seconds, megabytes = run("train", "explainer", data, "--only", only, "--out", folder, "--overwrite")
            print(f"| `hats train explainer`, {scenes} nuScenes scenes | {seconds:.0f} s, {megabytes:.0f} MB | – | – |")


if __name__ == "__main__":
    main()
