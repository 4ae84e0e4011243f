"""A rosbag2 bag that Humble and Jazzy both play: sqlite3, with QoS as the text of metadata version 8."""

from collections.abc import Iterable
from pathlib import Path

from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import Writer

from hats.datasets.replay import Message
from hats.messages.inputs.serialization import typestore
from hats.messages.inputs.topics import STANDARD
from hats.scene.errors import InputError
from hats.scene.output import whole_or_nothing


def _qos(topic: str) -> Qos:
    durability = QosDurability.TRANSIENT_LOCAL if topic == STANDARD["tf_static"] else QosDurability.VOLATILE
    unset = QosTime(0, 0)
    return Qos(
        QosHistory.KEEP_LAST,
        10,
        QosReliability.RELIABLE,
        durability,
        unset,
        unset,
        QosLiveliness.AUTOMATIC,
        unset,
        False,
    )


def write_bag(messages: Iterable[Message], path: Path, overwrite: bool = False) -> dict[str, int]:
    """Returns the number of messages on each topic."""
    if path.is_file():
        raise InputError(f"{path} is a file, and a bag is a folder: choose another name")
    connections: dict[str, Connection] = {}
    with whole_or_nothing(path, overwrite) as draft:
        # The writer hands its path to SQLite as a URI, in which these mean something else.
        if set("?#%") & set(str(draft)):
            raise InputError(f"{path}: a bag's path cannot contain ?, # or %")
        with Writer(draft, version=8) as writer:
            writer.set_custom_data("written_by", "hats convert")  # Jazzy reads custom_data as a map, never as null
            for message in messages:
                if message.topic not in connections:
                    connections[message.topic] = writer.add_connection(
                        message.topic,
                        message.type_name,
                        typestore=typestore(),
                        offered_qos_profiles=[_qos(message.topic)],
                    )
                writer.write(connections[message.topic], message.stamp, message.data)
            if not connections:
                raise InputError("the drive has no frame that can be read, so no bag is written")
            return {topic: writer.counts[connection.id] for topic, connection in connections.items()}
