"""nuScenes' JSON tables, with only the fields that we use. The full set is 2.5 GB, so they are read in pieces."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from hats.scene.errors import InputError

_PIECE = 1 << 22
_BETWEEN_ROWS = re.compile(rb'\}\s*,(?=\s*\{\s*")')  # rows hold no nested objects


class Row(msgspec.Struct, gc=False):
    pass


class Scene(Row):
    token: str
    name: str
    log_token: str


class Log(Row):
    token: str
    location: str


class Sample(Row):
    token: str
    timestamp: int  # microseconds
    scene_token: str


class Sensor(Row):
    token: str
    channel: str


class EgoPose(Row):
    token: str
    translation: tuple[float, float, float]
    rotation: tuple[float, float, float, float]  # w, x, y, z


class CalibratedSensor(EgoPose):
    sensor_token: str
    camera_intrinsic: list[tuple[float, float, float]]


class SampleData(Row):
    sample_token: str
    ego_pose_token: str
    calibrated_sensor_token: str
    timestamp: int
    is_key_frame: bool
    filename: str
    width: int
    height: int


class Category(Row):
    token: str
    name: str


class Instance(Row):
    token: str
    category_token: str


class SampleAnnotation(Row):
    sample_token: str
    instance_token: str
    translation: tuple[float, float, float]
    size: tuple[float, float, float]  # width, length, height
    rotation: tuple[float, float, float, float]


R = TypeVar("R", bound=Row)


def rows_of(folder: Path, kind: type[R]) -> Iterator[R]:
    path = folder / (re.sub("(?<=.)(?=[A-Z])", "_", kind.__name__).lower() + ".json")
    if not path.is_file():
        raise InputError(f"the nuScenes table {path} is missing")
    decoder = msgspec.json.Decoder(list[kind], strict=False)  # type: ignore[valid-type]
    try:
        with path.open("rb") as file:
            text = file.read(_PIECE)
            while more := file.read(_PIECE):
                if cut := _BETWEEN_ROWS.search(more):
                    yield from decoder.decode(b"".join([text, more[: cut.start() + 1], b"]"]))
                    text = b"[" + more[cut.end() :]
                else:
                    text += more
            yield from decoder.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a nuScenes table: {error}") from None


def table_folders(path: Path) -> list[Path]:
    """`v1.0-mini` and its like, from the download's root or from such a folder itself."""
    return [path] if (path / "scene.json").is_file() else sorted(table.parent for table in path.glob("*/scene.json"))
