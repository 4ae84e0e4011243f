"""A bag's topics and messages, whatever its container, splitting, compression and serialization."""

import re
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import zstandard
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from hats.datasets.bags.foxglove import AS_ROS
from hats.datasets.bags.storage import Channel, Mcap, Record, Ros1, Sqlite, Storage
from hats.datasets.opening import BAGS, files_in, in_number_order, is_one_bag
from hats.messages.inputs.serialization import decode, typestore
from hats.messages.inputs.topics import TF
from hats.scene.errors import InputError

UNREADABLE = (InputError, AttributeError, TypeError)
"""How reading a message can fail: a bag may define a well-known type with other fields."""

_CONTAINERS: dict[str, Callable[[Path], Storage]] = {".db3": Sqlite, ".mcap": Mcap, ".bag": Ros1}
_REPAIRS = {".db3": "sqlite3's .recover", ".mcap": "mcap recover", ".bag": "rosbag reindex"}
_ZSTD = b"\x28\xb5\x2f\xfd"
_LARGEST_MESSAGE = 1 << 30


def _rooted(topic: str) -> str:
    return "/" + topic.lstrip("/")


class Bag:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self.path = path.parent if path.name == "metadata.yaml" else path
        self.damage: list[str] = []
        """What is known to be lost."""
        self._warn = warn
        self._unpacked: tempfile.TemporaryDirectory | None = None
        self._files = self._open_files()
        self.channels: dict[str, Channel] = {}
        """The topics that have messages."""
        for storage in self._files.values():
            for channel in storage.channels:
                if channel.count:
                    known = self.channels.get(topic := _rooted(channel.topic))
                    self.channels[topic] = replace(known, count=known.count + channel.count) if known else channel
        self.types = {topic: _ros_type(channel) for topic, channel in self.channels.items()}
        """Each topic's type, as the ROS 2 type that it reads as where there is one."""

    def _open_files(self) -> dict[Path, Storage]:
        files = in_number_order(files_in(self.path, BAGS))
        if not files:
            raise InputError(f"{self.path} has no .db3 or .mcap file beside its metadata.yaml")
        if not is_one_bag(self.path):
            raise InputError(f"{self.path} is a folder of bags: name one, such as {files[0]}")
        if (metadata := self.path / "metadata.yaml").is_file():
            listed = set(re.findall(r"[^\s/'\"]+\.(?:db3|mcap)", metadata.read_text(errors="replace")))
            if lost := sorted(name for name in listed if not any(name in file.name for file in files)):
                self.damage.append(f"metadata.yaml lists {', '.join(lost)}, which the folder lacks")
        opened = {}
        for file in files:
            if file.suffix == ".zstd" and file.with_suffix("") in files:  # `ros2 bag play` leaves it unpacked
                continue
            suffix = (file.with_suffix("") if file.suffix == ".zstd" else file).suffix.lower()
            try:
                opened[file] = _CONTAINERS[suffix](self._unpack(file) if file.suffix == ".zstd" else file)
                if opened[file].cut_short:
                    self.damage.append(f"{file} is cut short, and is read as far as it goes")
            except Exception as error:  # each container's library has its own ways to fail on a damaged file
                repair = f"; {_REPAIRS[suffix]} may repair it" if suffix in _REPAIRS else ""
                self.damage.append(f"{file} cannot be read as a bag ({str(error)[:120] or 'it ends early'}){repair}")
        if not opened:
            raise InputError(self.damage[-1])
        return opened

    def _unpack(self, file: Path) -> Path:
        self._unpacked = self._unpacked or tempfile.TemporaryDirectory(prefix="hats-bag-")
        plain = Path(self._unpacked.name) / file.stem
        with file.open("rb") as source, plain.open("wb") as target:
            zstandard.ZstdDecompressor().copy_stream(source, target)
        return plain

    def records(self, topics: Collection[str], since: int | None = None) -> Iterator[Record]:
        for file, storage in self._files.items():
            own = {channel.topic for channel in storage.channels if channel.count and _rooted(channel.topic) in topics}
            try:
                for topic, stamp, data in storage.records(own, since) if own else ():
                    if data[:4] == _ZSTD and self.channels[_rooted(topic)].encoding == "cdr":
                        data = zstandard.ZstdDecompressor().stream_reader(data).read(_LARGEST_MESSAGE)
                    yield _rooted(topic), stamp, data
            except Exception as error:
                self._warn(f"{file} is damaged, and is read only as far as the damage ({str(error)[:120]})")

    def decode(self, topic: str, data: bytes) -> Any:
        channel = self.channels[topic]
        try:
            message = _decoder(channel.type_name, channel.encoding, channel.definition)(data)
            name = _foxglove_name(channel)
            return AS_ROS[name][1](message) if name in AS_ROS else message
        except InputError:
            raise
        except Exception:
            raise InputError(f"a {channel.type_name} or its definition is damaged") from None


def _foxglove_name(channel: Channel) -> str:
    return re.split("[./]", channel.type_name)[-1] if channel.type_name.startswith("foxglove") else ""


def _full_name(type_name: str) -> str:
    return type_name if "/msg/" in type_name else type_name.replace("/", "/msg/")


def _ros_type(channel: Channel) -> str:
    if channel.encoding not in ("cdr", "ros1", "protobuf"):
        return f"{channel.type_name} in {channel.encoding}"
    if _foxglove_name(channel) in AS_ROS:
        return AS_ROS[_foxglove_name(channel)][0]
    return TF if _full_name(channel.type_name) == "tf/msg/tfMessage" else _full_name(channel.type_name)


@cache
def _decoder(type_name: str, encoding: str, definition: bytes) -> Callable[[bytes], Any]:
    """Goes by the bag's own definition, where it has one."""
    if encoding == "protobuf":
        from google.protobuf import descriptor_pb2, message_factory

        return message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(definition).file)[
            type_name
        ].FromString
    store = typestore()
    if definition:
        types = {
            name: store.fielddefs[name] for name in ("builtin_interfaces/msg/Time", "builtin_interfaces/msg/Duration")
        }
        store = get_typestore(Stores.EMPTY)
        store.register(types | get_types_from_msg(definition.decode(), _full_name(type_name)))
    return lambda data: decode(_full_name(type_name), data, store, ros1=encoding == "ros1")
