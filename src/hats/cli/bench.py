"""`hats bench`: runs a checkout's benchmarks one after another, each in its own process, and joins their rows."""

import argparse
import importlib.util
import os
import platform
import subprocess
import sys
from pathlib import Path

from hats.scene.errors import InputError

PARTS = (
    "camera", "mask2former", "qxg", "explain", "ros_tracks", "ros_image", "ros_faults", "commands", "inputs",
    "knowledge",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--peer", metavar="CHECKOUT", help="of NassimBelmecheri/qxg_platform, to time beside ours")
    parser.add_argument("--drive", metavar="PATH", help="whose pictures the camera is timed on (default: simulated)")
    parser.add_argument("--model", metavar="NAME", help="a Mask2Former to time (default: the paper's, on a GPU only)")


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())


def run(arguments: argparse.Namespace) -> int:
    if unknown := set(arguments.parts) - set(PARTS):
        raise InputError(f"there is no part {', '.join(sorted(unknown))}; choose from {', '.join(PARTS)}")
    folders = (root / "benchmarks" for root in (Path(__file__).resolve().parents[3], Path.cwd()))
    folder = next((folder for folder in folders if (folder / "ros_tracks.py").exists()), None)
    if folder is None:
        raise InputError("the benchmarks are not installed with the package: run this in a checkout of HATS")
    print(f"{_processor()}, {len(os.sched_getaffinity(0))} cores. Two times are the median and the 99th percentile.\n")
    print("| path | HATS | beside | ratio |\n|---|---|---|---|", flush=True)
    drive, model = ([f"--{name}={value}"] if (value := vars(arguments)[name]) else [] for name in ("drive", "model"))
    options = {"qxg": [arguments.peer] if arguments.peer else [], "camera": drive, "mask2former": drive + model}
    status = 0
    for part in arguments.parts or PARTS:
        if part.startswith("ros") and not importlib.util.find_spec("rclpy"):
            print(f"| {part} | not run: needs ROS, as `scripts/env hats bench` gives | | |", flush=True)
            continue
        if subprocess.run([sys.executable, folder / f"{part}.py", *options.get(part, [])]).returncode:
            print(f"| {part} | failed | | |", flush=True)
            status = 1
    return status
