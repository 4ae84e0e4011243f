"""One bag file, in each of the three containers. None needs `metadata.yaml`, which is often lost."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol
from weakref import finalize

Record = tuple[str, int, bytes]
"""A topic, the time of recording in nanoseconds, and a serialized message."""


@dataclass(frozen=True)
class Channel:
    topic: str
    type_name: str
    encoding: str  # cdr, ros1, protobuf or json
    definition: bytes  # empty if the bag has none
    count: int


class Storage(Protocol):
    channels: list[Channel]
    cut_short: bool

    def records(self, topics: Collection[str], since: int | None) -> Iterator[Record]:
        """In order of time. Those before `since` may be left out."""
        ...


class Sqlite:
    cut_short = False

    def __init__(self, path: Path) -> None:
        # Unless a recorder has left its log behind, nothing is to be locked or written beside the file.
        mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
        self._uri = f"{path.absolute().as_uri()}?{mode}"
        with closing(sqlite3.connect(self._uri, uri=True)) as database:
            counts = Counter(topic for (topic,) in database.execute("SELECT topic_id FROM messages"))
            definitions = {}
            with suppress(sqlite3.OperationalError):  # Humble stores none
                query = (
                    "SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding='ros2msg'"
                )
                definitions = dict(database.execute(query))
            rows = database.execute("SELECT id, name, type, serialization_format FROM topics").fetchall()
        self._topics = {number: name for number, name, _, _ in rows}
        self.channels = [
            Channel(name, kind, encoding, definitions.get(kind, "").encode(), counts[number])
            for number, name, kind, encoding in rows
        ]

    def records(self, topics: Collection[str], since: int | None) -> Iterator[Record]:
        numbers = [number for number, name in self._topics.items() if name in topics]
        wanted = ",".join("?" * len(numbers))
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({wanted}) AND timestamp >= ?"
        with closing(sqlite3.connect(self._uri, uri=True, check_same_thread=False)) as database:
            for number, stamp, data in database.execute(f"{query} ORDER BY timestamp", [*numbers, since or 0]):
                yield self._topics[number], int(stamp), bytes(data)


class Mcap:
    """A file that a power cut left with no index is read from its start, as far as it goes."""

    def __init__(self, path: Path) -> None:
        from mcap.reader import SeekingReader

        self._path, self.cut_short, summary = path, False, None
        self._limit = max(path.stat().st_size, 1 << 28)  # of one record, whose length may be damaged
        with path.open("rb") as file:
            reader = SeekingReader(file, record_size_limit=self._limit)
            with suppress(Exception):
                summary = reader.get_summary()
        self._indexed = bool(summary and summary.chunk_indexes and summary.statistics and summary.channels)
        if summary and summary.statistics and self._indexed:
            counts = summary.statistics.channel_message_counts
            found = {number: (summary.schemas.get(each.schema_id), each) for number, each in summary.channels.items()}
        else:
            counts, found = Counter(), {}
            for schema, channel, _ in self._from_the_start(None):
                counts[channel.id] += 1
                found[channel.id] = schema, channel
        self.channels = [
            Channel(
                channel.topic,
                schema.name if schema else "",
                channel.message_encoding,
                schema.data if schema and schema.encoding != "ros2idl" else b"",
                counts.get(number, 0),
            )
            for number, (schema, channel) in found.items()
        ]

    def _from_the_start(self, topics: Collection[str] | None) -> Iterator[Any]:
        from mcap.reader import NonSeekingReader

        with self._path.open("rb") as file:
            try:
                yield from NonSeekingReader(file, record_size_limit=self._limit).iter_messages(
                    topics, log_time_order=False
                )
            except Exception:
                self.cut_short = True

    def records(self, topics: Collection[str], since: int | None) -> Iterator[Record]:
        from mcap.reader import SeekingReader

        with self._path.open("rb") as file:
            reader = SeekingReader(file, record_size_limit=self._limit)
            messages = (
                reader.iter_messages(topics, starting_at=since) if self._indexed else self._from_the_start(topics)
            )
            for _, channel, message in messages:
                yield channel.topic, message.log_time, bytes(message.data)


class Ros1:
    cut_short = False

    def __init__(self, path: Path) -> None:
        from rosbags.rosbag1 import Reader

        self._reader = Reader(path)
        self._reader.open()  # reads the whole index, so only once
        finalize(self, self._reader.close)
        self.channels = [
            Channel(each.topic, each.msgtype, "ros1", each.msgdef.data.encode(), each.msgcount)
            for each in self._reader.connections
        ]

    def records(self, topics: Collection[str], since: int | None) -> Iterator[Record]:
        if connections := [each for each in self._reader.connections if each.topic in topics]:
            for connection, stamp, data in self._reader.messages(connections, since):
                yield connection.topic, stamp, data
