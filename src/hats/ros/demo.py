"""`scripts/demo`: launches the nodes on a domain of their own, replays a drive, and prints what they publish."""

import argparse
import sys
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from ament_index_python import get_package_share_directory
from hats_bringup import msg
from sensor_msgs.msg import Image

from hats.cli.hazards import print_news
from hats.cli.main import main as hats
from hats.datasets.drive import Drive
from hats.datasets.opening import open_drive
from hats.datasets.replay import time_shift
from hats.explain.explanation import Explanation
from hats.fusion.pipeline import Moment
from hats.messages.own_fields import pixels_of, stamp_of
from hats.messages.own_hazards import hazards_from
from hats.messages.own_tracks import explanation_from
from hats.ros import topics
from hats.ros.isolated import Launch, Watcher, isolated_launch
from hats.ros.launch_plan import LaunchPlan
from hats.ros.launcher import assignment
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings
from hats.scene.output import refuse_existing, whole_or_nothing
from hats.scene.parameters import settings_of
from hats.scene.tracks import NANOSECONDS

SIMULATED = "demo"


class Audience:
    """Hears the nodes out, and keeps the overlay of the gravest moment."""

    def __init__(self, watcher: Watcher, drive: Drive) -> None:
        self._watcher, self._origin = watcher, drive.origin + time_shift(drive)
        self._moments: deque[Moment] = deque()
        self._explanation: Explanation | None = None
        self._gravity: deque[tuple[int, float]] = deque(maxlen=50)
        self._news: tuple = ()
        self.heard = False
        self.overlay: tuple[float, Image] | None = None
        watcher.node.create_subscription(msg.Explanation, topics.EXPLANATIONS, self._on_explanation, 50)
        watcher.node.create_subscription(msg.Hazards, topics.HAZARDS, self._on_hazards, 50)
        watcher.node.create_subscription(Image, topics.OVERLAY, self._on_overlay, 2)

    def moments(self, launch: Launch) -> Iterator[Moment]:
        while self._moments or launch.process.poll() is None:
            if self._watcher.spin(0.2, until=lambda: self._moments):
                yield self._moments.popleft()

    def _on_explanation(self, message: msg.Explanation) -> None:
        self._explanation = explanation_from(message)

    def _on_hazards(self, message: msg.Hazards) -> None:
        hazards = hazards_from(message)
        news = hazards.stamp, hazards.camera_stamp
        if "ok" in (hazards.camera_state, hazards.tracks_state) and news != self._news:  # not a heartbeat
            self.heard, self._news = True, news
            seen = [hazard.priority for hazard in hazards.hazards if hazard.entity]
            self._gravity.append((hazards.camera_stamp or 0, max(seen, default=0.0)))
            t = (hazards.stamp - self._origin) / NANOSECONDS
            self._moments.append(Moment(t, hazards, explanation=self._explanation))

    def _on_overlay(self, image: Image) -> None:
        gravity = max((value for stamp, value in self._gravity if stamp == stamp_of(image)), default=0.0)
        if self.overlay is None or gravity > self.overlay[0]:
            self.overlay = gravity, image


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="[PATH] NAME:=VALUE", help="any drive, then launch arguments")
    parser.add_argument("--scene", default="", help="a nuScenes scene, or a Cityscapes split, city or frame")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for the picture and the report (default: out/demo-TIME)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace files of the same name in that folder")
    arguments = parser.parse_intermixed_args()
    paths = [word for word in arguments.words if ":=" not in word]
    if len(paths) > 1:
        parser.error("give one PATH; launch arguments have the form NAME:=VALUE")
    arguments.launch = {"bag": paths[0] if paths else SIMULATED, "scene": arguments.scene, "exit_at_end": "true"}
    arguments.launch |= dict(assignment(word) for word in arguments.words if ":=" in word)
    return arguments


def _run(arguments: argparse.Namespace) -> int:
    defaults = Path(get_package_share_directory("hats_bringup")) / "config" / "hats.yaml"
    plan = LaunchPlan.of(arguments.launch, defaults, print)
    path, scene = plan.asked.bag, plan.asked.scene
    drive = open_drive(path, scene or None, settings_of(DriveSettings, plan.parameters))
    out = arguments.out or Path("out") / time.strftime("demo-%Y%m%d-%H%M%S")
    refuse_existing(out, arguments.overwrite)
    print(*drive.notes, f"Starting the nodes for {drive.name}; the first start also prepares the models.", sep="\n")

    words = [f"{name}:={value}" for name, value in arguments.launch.items() if value]
    with whole_or_nothing(out, arguments.overwrite) as folder:
        folder.mkdir()
        with (folder / "launch.log").open("w") as log, isolated_launch(*words, output=log) as (launch, watcher):
            audience = Audience(watcher, drive)
            print_news(audience.moments(launch))
        lines = (folder / "launch.log").read_text().splitlines()
        if launch.process.returncode or not audience.heard:
            print(*(line for line in lines if "[INFO]" not in line), sep="\n", file=sys.stderr)
            raise InputError("the nodes gave no result")
        for line in lines:
            if "[WARN" in line or "[ERROR" in line:
                print(line, file=sys.stderr)
        if audience.overlay:
            bgr = cv2.cvtColor(pixels_of(audience.overlay[1], np.uint8, 3), cv2.COLOR_RGB2BGR)
            (folder / "overlay.png").write_bytes(cv2.imencode(".png", bgr)[1].tobytes())
        parameters = plan.write_parameters(folder)[1].name
    if audience.overlay:
        print(f"The gravest moment: {out / 'overlay.png'}")
    options = [f"--scene={scene}"] * bool(scene) + ["--no-camera"] * (not plan.asked.camera)
    return hats(
        ["report", f"--params={out / parameters}", f"--out={out / 'report.html'}", "--overwrite", *options, "--", path]
    )


def main() -> int:
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    try:
        return _run(_arguments())
    except (InputError, OSError, argparse.ArgumentTypeError) as error:
        print(f"scripts/demo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
