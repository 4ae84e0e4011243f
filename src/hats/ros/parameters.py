"""Every parameter of the nodes, and the file and tables that are made from their declarations. It imports no ROS.

`python -m hats.ros.parameters` in a checkout writes config/hats.yaml and the tables of docs/topics.md afresh.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import Field, fields
from pathlib import Path

from hats.explain.settings import ExplainerSettings
from hats.fusion.settings import FusionSettings
from hats.hazard.analyser import HazardSettings
from hats.panoptic.segmenter import SegmenterSettings
from hats.qxg.settings import QxgSettings
from hats.ros.settings import LaunchSettings, NodeSettings
from hats.runtime.backend import RuntimeSettings
from hats.scene.input_settings import BagTopics, CameraInput, DepthInput, Frames, TracksInput
from hats.scene.settings import Settings
from hats.scene.tracks import EgoBody

GROUPS: dict[str, type[Settings]] = {
    "Topics: an empty name is found by type, and `none` leaves that input out": BagTopics,
    "Frames": Frames,
    "The ego vehicle": EgoBody,
    "Boxes": TracksInput,
    "Camera": CameraInput,
    "Depth": DepthInput,
    "Back end": RuntimeSettings,
    "Segmenter": SegmenterSettings,
    "Hazard network": HazardSettings,
    "Graph": QxgSettings,
    "Explainer": ExplainerSettings,
    "Fusion": FusionSettings,
    "Nodes": NodeSettings,
}


def parameter_names() -> list[str]:
    return [field.name for _, declared in _sections() for field in declared]


def _sections() -> Iterator[tuple[str, list[Field]]]:
    """Each parameter once, in the first group that has it."""
    seen: set[str] = set()
    for title, group in GROUPS.items():
        yield title, [field for field in fields(group) if field.name not in seen]
        seen.update(field.name for field in fields(group))


def _allowed(field: Field) -> str:
    about = field.metadata
    bounds = " to ".join(f"{bound:g}" for bound in about["within"] or ())
    return ", ".join(about["choices"]) or f"{bounds} {about['unit']}".strip()


def _default(field: Field) -> str:
    return json.dumps([""] if field.default == () else field.default)  # ROS cannot load an empty list


def parameter_file() -> str:
    lines = [
        "# Every parameter of HATS, at its default. Change a copy, and launch with params:=FILE.",
        "/**:",
        "  ros__parameters:",
    ]
    for title, declared in _sections():
        lines += ["", f"    # ---- {title}"]
        for field in declared:
            allowed = f" ({_allowed(field)})" if _allowed(field) else ""
            lines += [f"    # {field.metadata['meaning']}{allowed}", f"    {field.name}: {_default(field)}"]
    return "\n".join(lines) + "\n"


def _table(declared: list[Field]) -> str:
    rows = [
        f"| `{each.name}` | `{_default(each)}` | {_allowed(each)} | {each.metadata['meaning']} |" for each in declared
    ]
    return "\n".join(["| name | default | range | meaning |", "|---|---|---|---|", *rows])


def with_tables(page: str) -> str:
    """The page, with what lies between each pair of its markers made afresh."""
    tables = {
        "arguments": _table(list(fields(LaunchSettings))),
        "parameters": "\n\n".join(f"### {title}\n\n{_table(declared)}" for title, declared in _sections()),
    }
    return re.sub(
        r"<!-- (\w+) -->.*?<!-- end -->",
        lambda at: f"<!-- {at[1]} -->\n{tables[at[1]]}\n<!-- end -->",
        page,
        flags=re.S,
    )


if __name__ == "__main__":
    Path("config/hats.yaml").write_text(parameter_file(), "utf-8")
    manual = Path("docs/topics.md")
    manual.write_text(with_tables(manual.read_text("utf-8")), "utf-8")
