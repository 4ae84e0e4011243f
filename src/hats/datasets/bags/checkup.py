"""What is wrong with a bag, and what to do about it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from hats.datasets.bags.drive import BagDrive
from hats.datasets.opening import is_bag
from hats.scene.camera import Picture
from hats.scene.errors import InputError
from hats.scene.finding import Finding
from hats.scene.input_settings import DriveSettings
from hats.scene.tracks import Tracks

_TRIAL = 5.0  # s
_NEWEST_FOR_HUMBLE = 8  # metadata version
_PLAY = "replay it with `hats play` or bag:=, which read it as it is"


def check_bag(path: Path | str, settings: DriveSettings | None = None) -> list[Finding]:
    """Looks at the bag's topics, and reads its first seconds as the nodes would."""
    path, heard = Path(path), dict[str, None]()
    if not path.exists() or not is_bag(path):
        return [Finding("error", f"{path} is not a bag", "name a rosbag2 folder, or a .db3, .mcap or .bag file")]
    try:
        drive = BagDrive(path, settings or DriveSettings(), lambda text: heard.setdefault(text))
    except InputError as error:
        return [Finding("error", str(error), "docs/replay.md lists the bags and message types that are read")]
    return [
        *(Finding("ok", choice) for choice in drive.choices()),
        *(Finding("warning", text, "copy the bag again, if there is a whole one") for text in drive.bag.damage),
        *(Finding("warning", text, remedy) for text, remedy in drive.lacks()),
        *_trial(drive),
        *(Finding("warning", text, "docs/inputs.md says what each input must hold") for text in list(heard)[:20]),
        *_for_ros2_bag_play(drive),
    ]


def _trial(drive: BagDrive) -> Iterator[Finding]:
    first: dict[type, Tracks | Picture] = {}
    with suppress(InputError):  # said below, for each input
        for event in drive.readings(seconds=_TRIAL):
            if isinstance(event, Tracks | Picture):
                first.setdefault(type(event), event)

    for role, kind in (("tracks", Tracks), ("image", Picture)):
        if role in drive.topics and kind not in first:
            text = f"nothing on {drive.topics[role]} can be used in its first seconds"
            yield Finding("error", text, f"mend what the warnings name, or set {role}_topic to another topic")
    if isinstance(picture := first.get(Picture), Picture) and picture.camera.pose[0, 2] < 0.7:
        yield Finding(
            "warning", f"by TF, {drive.topics['image']} does not look ahead", "set image_topic, or mend the transform"
        )


def _for_ros2_bag_play(drive: BagDrive) -> Iterator[Finding]:
    bag, metadata = drive.bag, drive.bag.path / "metadata.yaml"
    if foreign := {bag.channels[topic].encoding for topic in drive.topics.values()} - {"cdr"}:
        yield Finding("warning", f"`ros2 bag play` cannot publish its {' or '.join(sorted(foreign))} messages", _PLAY)
    elif bag.path.is_dir() and not metadata.is_file():
        yield Finding(
            "warning", "it has no metadata.yaml, which `ros2 bag play` needs", f"run `ros2 bag reindex`, or {_PLAY}"
        )
    elif metadata.is_file():
        try:
            if yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]["version"] > _NEWEST_FOR_HUMBLE:
                yield Finding("warning", "Humble's `ros2 bag play` cannot read this metadata, from Jazzy on", _PLAY)
        except (yaml.YAMLError, KeyError, TypeError):
            yield Finding("warning", "its metadata.yaml is damaged", f"run `ros2 bag reindex`, or {_PLAY}")
