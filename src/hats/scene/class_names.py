"""Other people's names for road users, brought to `TRACK_CLASSES`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from hats.scene.classes import TRACK_CLASSES
from hats.scene.errors import InputError

_SYNONYMS = {
    "car": "vehicle van suv sedan taxi pickup automobile regular_vehicle passenger_car police",
    "truck": "lorry box_truck truck_cab large_vehicle ambulance",
    "bus": "coach school_bus articulated_bus",
    "trailer": "vehicular_trailer caravan",
    "bicycle": "bike cyclist bicyclist rider",
    "motorcycle": "motorbike motorcyclist moped scooter",
    "pedestrian": "person people human ped walker person_sitting child wheelchair stroller",
    "barrier": "bollard construction_barrel",
    "traffic_cone": "cone construction_cone",
    "other": "unknown misc obstacle animal tram train hazard construction construction_vehicle debris "
    "pushable_pullable bicycle_rack",
}


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name)).lower()


_KNOWN = {
    _plain(name): TRACK_CLASSES.index(label) for label, names in _SYNONYMS.items() for name in [label, *names.split()]
}
OTHER = TRACK_CLASSES.index("other")


def parse_class_table(entries: Sequence[str]) -> dict[str, int]:
    table = {}
    for entry in filter(None, entries):
        theirs, _, ours = entry.rpartition("=")
        if not theirs or _plain(ours) not in _KNOWN:
            raise InputError(f"class_table has {entry!r}; write NAME=CLASS, with one of {', '.join(TRACK_CLASSES)}")
        table[_plain(theirs)] = _KNOWN[_plain(ours)]
    return table


def _look_up(name: str, table: dict[str, int]) -> int | None:
    plain = _plain(name)
    return next((table[part] for part in (plain, *reversed(plain.split("."))) if part in table), None)


def class_finder(class_table: Sequence[str], warn: Callable[[str], None]) -> Callable[[str], int]:
    """Looks a name up in any letter case. Of a dotted one, such as `vehicle.bus.rigid`, the last known part counts.

    A name may offer several clues, parted by line breaks, of which the first known one counts.
    """
    table = _KNOWN | parse_class_table(class_table)

    @lru_cache(maxsize=4096)
    def find(name: str) -> int:
        clues = name.split("\n")
        for clue in clues:
            if (found := _look_up(clue, table)) is not None:
                return found
        if last := clues[-1].strip()[:40]:
            warn(
                f"class {last!r} is unknown and counts as other; to map it, add '{last}=car' or the like to class_table"
            )
        return OTHER

    return find
