"""The parameters that belong to the nodes and the launch themselves. This module imports no ROS."""

from dataclasses import dataclass

from hats.scene.presets import PRESETS
from hats.scene.settings import Settings, setting


@dataclass(frozen=True)
class NodeSettings(Settings):
    masks: str = setting(
        "segmenter",
        "Where entities come from; ground-truth reads /camera/masks, and auto does if that is published",
        choices=("segmenter", "ground-truth", "auto"),
    )
    build_only: bool = setting(False, "Make the engines and compile the kernels, then exit")


@dataclass(frozen=True)
class ReplaySettings(Settings):
    rate: float = setting(1.0, "Speed of the replay, as a multiple of real time", within=(0.01, 1000.0))
    start: float = setting(0.0, "Where in the drive the replay starts", "s", (0.0, 1e7))
    loop: bool = setting(False, "Start the replay again when it ends")
    force: bool = setting(False, "Replay even where live sensors are publishing. Never on a car")


@dataclass(frozen=True)
class LaunchSettings(ReplaySettings):
    params: str = setting("", "A parameter file of your own; what it leaves out keeps its default")
    preset: str = setting("none", "The topics of a known source", choices=("none", *PRESETS))
    vehicle_info: str = setting("", "Autoware's vehicle_info.param.yaml, for the ego's size")
    bag: str = setting(
        "", "A drive to replay: a bag, a data set, a tracks CSV, a video, photos or a simulated scenario"
    )
    scene: str = setting("", "The nuScenes scene, or the Cityscapes split, city or frame, to replay")
    exit_at_end: bool = setting(False, "Shut down when the replay ends")
    camera: bool = setting(True, "Run the camera branch")
    tracks: bool = setting(True, "Run the QXG branch")
    rviz: str = setting(
        "auto", "Open RViz; auto does where it and a display are there", choices=("auto", "true", "false")
    )
    respawn: bool = setting(True, "Start a node again if it dies")
