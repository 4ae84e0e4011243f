"""From whatever a user names to its drives. Each reader is imported only when it is needed."""

import re
from collections.abc import Iterator
from pathlib import Path

from hats.datasets.drive import Drive
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings

TABLES = (".csv", ".tsv", ".txt")
PHOTOS = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
VIDEOS = (".mp4", ".mov", ".avi", ".mkv", ".m4v", ".webm", ".ts", ".mts", ".mpg", ".mpeg", ".wmv", ".h264")
BAGS = (".db3", ".mcap", ".bag", ".zstd")
_KINDS = "a tracks CSV, a bag, a nuScenes or Cityscapes folder, a video, a photo or a folder of photos"


def files_in(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The file itself, or a folder's own files, with one of these endings."""
    files = [file for file in sorted(path.iterdir()) if not file.name.startswith(".")] if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() in suffixes and file.is_file()]


def is_bag(path: Path) -> bool:
    return bool(files_in(path, BAGS)) or (path / "metadata.yaml").is_file() or path.name == "metadata.yaml"


def is_one_bag(path: Path) -> bool:
    """Whether a folder's bag files are the parts of one recording, numbered as recorders number them."""
    names = {re.sub(r"(_[\d-]{19})?_\d+$", "", file.name.partition(".")[0]) for file in files_in(path, BAGS)}
    return len(names) == 1 or (path / "metadata.yaml").is_file()


def in_number_order(files: list[Path]) -> list[Path]:
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(24), file.name))


def is_nuscenes(path: Path) -> bool:
    return (path / "scene.json").is_file() or any(path.glob("*/scene.json"))


def open_drive(path: Path | str, scene: str | None = None, settings: DriveSettings | None = None) -> Drive:
    """`path` is a file, a folder or a simulated scenario. `scene` picks a nuScenes scene, or Cityscapes frames."""
    settings = settings or DriveSettings()
    name, path = str(path), Path(path).expanduser()
    if not name or not path.exists():
        return _simulated(name)
    if is_nuscenes(path):
        from hats.datasets.nuscenes import open_scene

        return open_scene(path, scene, settings)
    if is_bag(path):
        from hats.datasets.bags.drive import BagDrive

        return BagDrive(path, settings)
    if path.is_dir() or path.suffix.lower() in PHOTOS:
        return _open_images(path, scene, settings)
    if path.suffix.lower() in VIDEOS:
        from hats.datasets.footage import Video

        return Video(path, settings)
    if path.suffix.lower() in TABLES:
        from hats.datasets.tracks_csv import CsvDrive

        return CsvDrive(path, settings)
    raise InputError(f"{path} does not end like {_KINDS}")


def drives_in(path: Path | str, settings: DriveSettings | None = None) -> Iterator[Drive]:
    """Every drive at a path: all scenes of a nuScenes folder, each CSV or bag in a folder, or else the one drive."""
    folder = Path(path).expanduser()
    if is_nuscenes(folder):
        from hats.datasets import nuscenes

        yield from nuscenes.drives_in(folder, settings=settings)
        return
    several = []
    if folder.is_dir() and not is_bag(folder):
        several = sorted(folder.rglob("*.[cC][sS][vV]")) + sorted(bag.parent for bag in folder.rglob("metadata.yaml"))
    elif folder.is_dir() and not is_one_bag(folder):
        several = files_in(folder, BAGS)
    for each in several or [Path(path)]:
        yield open_drive(each, settings=settings)


def _simulated(name: str) -> Drive:
    from hats.datasets.simulator.scenarios import SCENARIOS, simulate

    if name not in SCENARIOS:
        raise InputError(f"{name} does not exist, and is none of the simulated scenarios: {', '.join(SCENARIOS)}")
    return simulate(name)


def _open_images(path: Path, scene: str | None, settings: DriveSettings) -> Drive:
    from hats.datasets.cityscapes import CityscapesDrive, frames_in
    from hats.datasets.footage import Photos

    photos = files_in(path, PHOTOS)
    if (not photos or "_leftImg8bit" in photos[0].name) and (frames := frames_in(path, settings=settings)):
        chosen = [
            frame
            for frame in frames
            if scene is None or frame.name.startswith(scene.lower()) or scene in frame.files["leftImg8bit"].parts[-3:]
        ]
        if not chosen:
            cities = ", ".join(sorted({frame.city for frame in frames}))
            raise InputError(f"{path} has no split, city or frame called {scene}; its cities are {cities}")
        return CityscapesDrive(scene or path.absolute().stem, chosen, settings)
    if photos:
        return Photos(path, photos, settings)
    if drives := files_in(path, (".csv", *VIDEOS)) or [child for child in sorted(path.iterdir()) if is_bag(child)]:
        raise InputError(f"{path} is a folder of drives: name one, such as {drives[0]}")
    raise InputError(f"{path} is not {_KINDS}")
