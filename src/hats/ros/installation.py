"""What is wrong with an installation. Nothing here needs ROS to be present."""

import importlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from hats.ros.transport import MEBIBYTE, SHARED_MEMORY, has_own_profile, stays_on_this_machine, uses_fast_dds
from hats.scene.errors import InputError
from hats.scene.finding import Finding
from hats.scene.parameters import settings_of

RECEIVE_BUFFER = Path("/proc/sys/net/core/rmem_max")
IMAGE_ROOM = 8 * MEBIBYTE  # a 2048x1024 image, and a little more
_LIBRARIES = (
    "cv2 google.protobuf mcap msgspec networkx numba onnx onnxruntime pandas PIL pyarrow rosbags safetensors scipy "
    "sklearn skops torch tqdm zstandard"
)
_ROS_PACKAGES = "rclpy launch_ros message_filters cv_bridge.boost.cv_bridge_boost vision_msgs.msg stereo_msgs.msg"
_LARGE_IMAGES = "docs/car.md, Large images"


def _unusable(names: str, remedy: str) -> list[Finding]:
    found = []
    for name in names.split():
        try:
            importlib.import_module(name)
        except Exception as error:  # a wheel built for another numpy or CUDA fails in many ways
            found.append(Finding("error", f"{name} cannot be imported: {error}", remedy))
    return found


def check_libraries() -> list[Finding]:
    import numpy as np

    found = _unusable(_LIBRARIES, "run scripts/install-car, or `pip install .` in the checkout")
    if not (1, 24) <= tuple(map(int, np.__version__.split(".")[:2])) < (2, 0):
        found.append(
            Finding("error", f"numpy is {np.__version__}", "install numpy 1.24 to 1.26; cv_bridge breaks on 2")
        )
    return found or [Finding("ok", f"Python {sys.version.split()[0]}, numpy {np.__version__} and all libraries")]


def check_models(parameters: Mapping[str, Any]) -> Iterator[Finding]:
    """Loads each part as its node would, which also fills the caches that a first launch would wait for."""
    from hats.explain.explainer import Explainer
    from hats.explain.settings import ExplainerSettings
    from hats.hazard.analyser import HazardAnalyser, HazardSettings
    from hats.panoptic.segmenter import Segmenter, SegmenterSettings
    from hats.qxg.builder import QxgBuilder
    from hats.qxg.settings import QxgSettings
    from hats.runtime.backend import chosen_backend

    parts: dict[str, tuple[Callable[[Any], Any], Any]] = {
        "segmenter": (Segmenter, SegmenterSettings),
        "hazard network": (HazardAnalyser, HazardSettings),
        "graph builder": (QxgBuilder, QxgSettings),
        "explainer": (Explainer, ExplainerSettings),
    }
    for name, (load, kind) in parts.items():
        try:
            yield Finding("ok", f"{name}: {getattr(load(settings_of(kind, parameters)), 'backend', 'loaded')}")
        except (InputError, OSError, ImportError) as error:
            yield Finding("error", f"{name}: {error}", "mend the parameter, or install again")
    backend = chosen_backend("auto")
    if backend == "cpu":
        yield Finding("warning", "no GPU that torch can use, so the networks run on the CPU", "docs/car.md, Jetson")
    elif backend == "cuda":
        yield Finding("warning", "TensorRT is not installed, so the networks run on torch", "docs/install.md, Extras")


def has_ros() -> bool:
    return not _unusable("rclpy", "")


def check_ros() -> list[Finding]:
    if not has_ros():
        text = "ROS 2 is not on the paths: the commands on files work, and the nodes and `hats play` do not"
        return [Finding("warning", text, "source the workspace, or use scripts/env")]
    found = _unusable(_ROS_PACKAGES, "run `rosdep install --from-paths . --ignore-src` in the checkout")
    found += _unusable("hats_bringup.msg", "run `colcon build`, and source the workspace")
    return found or [Finding("ok", f"ROS 2 {os.environ.get('ROS_DISTRO', '')} and hats_bringup")]


def check_dds(environment: Mapping[str, str], receive_buffer: int, free_memory: int) -> Iterator[Finding]:
    """Sizes are in bytes."""
    if not uses_fast_dds(environment):
        yield Finding("ok", f"DDS: {environment['RMW_IMPLEMENTATION']}")
        if "cyclone" in environment["RMW_IMPLEMENTATION"]:
            yield from _cyclone(environment, receive_buffer)
    elif free_memory < 256 * MEBIBYTE:
        text = f"{SHARED_MEMORY} has only {free_memory // MEBIBYTE} MB free, and large images need 256"
        yield Finding("warning", text, "run `fastdds shm clean`; give a container --ipc host or --shm-size 512m")
    elif has_own_profile(environment) and not _has_room(environment):
        text = "your own Fast DDS set-up, which HATS leaves alone, has no shared memory segment of 8 MB or more"
        yield Finding("warning", text, _LARGE_IMAGES)
    else:
        yield Finding("ok", "DDS: Fast DDS, with shared memory for large images")
    if not stays_on_this_machine(environment):
        text = "any computer on the network can read the camera's topics, and publish false ones"
        yield Finding("warning", text, "docs/car.md, Keeping DDS on the car")


def _read_if_there(name: str) -> str:
    return Path(name).read_text(errors="replace") if os.path.isfile(name) else ""  # noqa: PTH113 (name may be long XML)


def _has_room(environment: Mapping[str, str]) -> bool:
    names = [environment.get(f"{vendor}_DEFAULT_PROFILES_FILE", "") for vendor in ("FASTRTPS", "FASTDDS")]
    profiles = "".join(map(_read_if_there, [*names, "DEFAULT_FASTRTPS_PROFILES.xml"]))
    return any(int(size) >= IMAGE_ROOM for size in re.findall(r"<segment_size>\s*(\d+)", profiles))


def _cyclone(environment: Mapping[str, str], receive_buffer: int) -> Iterator[Finding]:
    if receive_buffer < IMAGE_ROOM:
        text = f"the kernel caps Cyclone's receive buffer at {receive_buffer // 1024} kB, too small for an image"
        yield Finding("warning", text, "sudo sysctl -w net.core.rmem_max=2147483647")
    uri = environment.get("CYCLONEDDS_URI", "")
    if "SocketReceiveBufferSize" not in uri + "".join(
        _read_if_there(part.removeprefix("file://")) for part in uri.split(",")
    ):
        yield Finding("warning", "CYCLONEDDS_URI does not raise SocketReceiveBufferSize", _LARGE_IMAGES)


def check_installation(parameters: Mapping[str, Any]) -> Iterator[Finding]:
    yield from (libraries := check_libraries())
    if libraries[0].level == "ok":
        yield from check_models(parameters)
    yield from check_ros()
    if has_ros():
        yield from check_dds(os.environ, int(RECEIVE_BUFFER.read_text()), shutil.disk_usage(SHARED_MEMORY).free)
