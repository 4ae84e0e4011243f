"""What the launch arguments ask for. It needs only PyYAML, since `ros2 launch` runs on the system's Python."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import yaml

from hats.ros.settings import LaunchSettings, NodeSettings
from hats.ros.topics import CAMERA_NODES, NODES, TRACKS_NODES
from hats.scene.errors import InputError
from hats.scene.parameters import check_names, read_parameters, read_vehicle_info, settings_of
from hats.scene.presets import PRESETS

TOPICS = ("tracks_topic", "odom_topic", "image_topic", "camera_info_topic", "depth_topic")
USUAL_PARAMETERS = {
    "tracks_topic": "Tracked boxes",
    "odom_topic": "Odometry",
    "image_topic": "The front camera's images",
    "camera_info_topic": "The front camera's calibration",
    "depth_topic": "Disparity, a depth image or a point cloud",
    "model": "The segmenter: builtin, mask2former, a file, a folder or a hub name",
    "sight_model": "A file from `hats train sight`",
    "hazard_model": "A file from `hats train hazards`",
    "explainer_model": "A folder from `hats train explainer`",
    "backend": "auto, tensorrt, cuda or cpu",
    "left_hand_traffic": "Whether traffic keeps to the left",
    "build_only": "Make the engines and compile the kernels, then exit",
}


def _described(about: Mapping[str, Any]) -> str:
    return about["meaning"] + (f" ({', '.join(about['choices'])})" if about["choices"] else "")


ARGUMENTS = {
    field.name: (str(field.default).lower(), _described(field.metadata)) for field in fields(LaunchSettings)
} | {name: ("", f"{meaning}. Overrides the parameter file") for name, meaning in USUAL_PARAMETERS.items()}
"""Each declared argument's default and description."""

_OF_LAUNCH = ("launch-prefix", "launch-prefix-filter", "emulate_tty")
_BUILDERS = ("panoptic", "scene_graph", "qxg", "explainer")
_AS_REPLAYED = {"base_frame": "base_link", "world_frame": "", "class_table": [], "depth_image_holds": "auto"}
"""The player has applied these to the drive, and sends it in the standard form."""


def _from_preset(name: str, values: Mapping[str, Any]) -> dict[str, str]:
    """A preset fills the topics that the user has left empty. Its calibration belongs to its own camera."""
    preset = {key: topic for key, topic in PRESETS.get(name, {}).items() if not values.get(key)}
    return {key: topic for key, topic in preset.items() if key != "camera_info_topic" or "image_topic" in preset}


@dataclass(frozen=True)
class LaunchPlan:
    asked: LaunchSettings
    parameters: dict[str, Any]

    @classmethod
    def of(cls, arguments: Mapping[str, Any], defaults: Path, warn: Callable[[str], None]) -> "LaunchPlan":
        """An argument wins over the vehicle's file, and that over the parameter file."""
        given = {name: value for name, value in arguments.items() if isinstance(value, str) and value}
        given["rviz"] = {"1": "true", "0": "false"}.get(given.get("rviz", ""), given.get("rviz", "auto"))
        asked, parameters = settings_of(LaunchSettings, given), read_parameters(defaults)
        known = set(parameters)
        check_names(given, [*known, *ARGUMENTS, *_OF_LAUNCH], "the command", warn)
        if asked.params:
            own = read_parameters(Path(asked.params).expanduser())
            check_names(own, known, asked.params, warn)
            parameters |= own
        if not asked.bag:  # a recording's topics are better found by looking into it, whichever converter wrote it
            parameters |= _from_preset(asked.preset, parameters | given)
        if asked.vehicle_info:
            parameters |= read_vehicle_info(Path(asked.vehicle_info).expanduser())
        if not (asked.camera or asked.tracks):
            raise InputError("camera:=false with tracks:=false leaves nothing to do")
        return cls(asked, {name: value for name, value in (parameters | given).items() if name in known})

    @property
    def build_only(self) -> bool:
        return settings_of(NodeSettings, self.parameters).build_only

    @property
    def nodes(self) -> list[str]:
        off = (() if self.asked.camera else CAMERA_NODES) + (() if self.asked.tracks else TRACKS_NODES)
        return [name for name in (_BUILDERS if self.build_only else NODES) if name not in off]

    @property
    def replay(self) -> list[str]:
        """The arguments of `hats play`, or none."""
        asked = self.asked
        if not asked.bag or self.build_only:
            return []
        options = {
            f"--scene={asked.scene}": asked.scene,
            "--loop": asked.loop,
            "--force": asked.force,
            "--no-camera": not asked.camera,
            "--masks=ground-truth": settings_of(NodeSettings, self.parameters).masks == "ground-truth",
        }
        timing = [f"--rate={asked.rate}", f"--start={asked.start}", f"--wait-for={','.join(self.nodes)}"]
        return [*timing, *(option for option, wanted in options.items() if wanted), "--", asked.bag]

    @property
    def node_parameters(self) -> dict[str, Any]:
        if not self.replay:
            return self.parameters
        standard = {name: "" for name in TOPICS if str(self.parameters[name]).lower() != "none"}
        is_simulated = not Path(self.asked.bag).expanduser().exists()
        masks = "ground-truth" if is_simulated or "--masks=ground-truth" in self.replay else "auto"
        return self.parameters | _AS_REPLAYED | standard | {"masks": masks}

    def write_parameters(self, folder: Path) -> tuple[Path, Path]:
        """The nodes' file and the player's, which stay beside the log as a record of the run."""
        folder.mkdir(parents=True, exist_ok=True)
        paths = folder / "hats-nodes.yaml", folder / "hats-player.yaml"
        for path, values in zip(paths, (self.node_parameters, self.parameters), strict=True):
            # All as quoted text, which each node gives its type: to ROS, 4 would be no float and [] no list.
            texts = {name: (value or [""]) if isinstance(value, list) else str(value) for name, value in values.items()}
            path.write_text(yaml.safe_dump({"/**": {"ros__parameters": texts}}, default_style='"', width=10**6))
        return paths
