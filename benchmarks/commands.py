"""How long the commands take on a small simulated input and on one ten times larger, start-up included.

Run it as `scripts/env python benchmarks/commands.py`.
"""

import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import cv2

from hats.datasets.simulator.scenarios import simulate
from hats.qxg.dense_traffic import traffic
from hats.scene.camera import Picture
from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import NANOSECONDS

BOXES, FRAMES, PICTURES, STEPS = 30, 100, 5, 20
LANE = [[0.9, 0.25, 0.75], [0.55, 0.47, 0.53]]


def seconds_of(*words):
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "hats", *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - began


def write_tracks(path, frames):
    rows = [
        ",".join([f"{tracks.stamp / NANOSECONDS:.1f}", name, TRACK_CLASSES[label], *(f"{value:.3f}" for value in box)])
        for tracks in traffic(BOXES, frames)
        for name, label, box in zip(tracks.ids, tracks.classes, tracks.boxes.tolist(), strict=True)
    ]
    path.write_text("\n".join(["t,id,class,x,y,z,length,width,height,yaw", *rows]))


def write_photos(folder, count):
    folder.mkdir()
    pictures = (event for event in simulate("demo").events() if isinstance(event, Picture))
    for number, picture in enumerate(islice(pictures, count)):
        cv2.imwrite(str(folder / f"{number}.jpg"), picture.rgb[..., ::-1])


def play(folder):
    from hats.ros.isolated import private_domain

    with private_domain():
        return seconds_of("play", folder / "bag", "--rate", 1000)


def train(model, folder):
    """On the drafts of `hats label`, and one made-up lane."""
    drafts = map(json.loads, (folder / "labels/hazards.jsonl").read_text().splitlines())
    lanes = (json.dumps({"frame": draft["frame"], "split": draft["split"], "lane": LANE}) for draft in drafts)
    (folder / "labels/sight.jsonl").write_text("\n".join(lanes))
    return seconds_of("train", model, folder / "labels", "--steps", STEPS, "--out", folder / f"{model}.safetensors")


def main():
    print(f"| `hats --help` | {median(seconds_of('--help') for _ in range(5)):.2f} s | – | – |", flush=True)
    tracks, photos = f"{FRAMES} frames of {BOXES} boxes", f"{PICTURES} photos"
    commands = {
        f"`hats convert`, {tracks}": lambda at: seconds_of("convert", at / "drive.csv", "--out", at / "bag"),
        f"`hats play --rate 1000`, {tracks}, with 6 s of waiting for peers": play,
        f"`hats report`, {tracks}": lambda at: seconds_of("report", at / "drive.csv", "--out", at / "report.html"),
        f"`hats label`, {photos}": lambda at: seconds_of("label", at / "photos", "--out", at / "labels"),
        **{
            f"`hats train {model} --steps {STEPS}`, {photos}": partial(train, model)
            for model in ("hazards", "sight", "panoptic")
        },
    }
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / name for name in ("small", "large")]
        for folder, scale in zip(folders, (1, 10), strict=True):
            folder.mkdir()
            write_tracks(folder / "drive.csv", FRAMES * scale)
            write_photos(folder / "photos", PICTURES * scale)
        for name, command in commands.items():
            if command is play and not importlib.util.find_spec("rclpy"):
                print(f"| {name} | not run: needs ROS | – | – |", flush=True)
                continue
            small, large = map(command, folders)
            print(
                f"| {name} | {small:.1f} s | ten times as much: {large:.1f} s | {large / small:.1f}× as long |",
                flush=True,
            )


if __name__ == "__main__":
    main()
