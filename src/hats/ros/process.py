"""The life of a node's process. Each node's program is this one, under the node's name."""

import ctypes
import importlib
import os
import signal
import sys
import traceback
from pathlib import Path
from types import FrameType

from hats.ros.topics import CAMERA_NODES
from hats.scene.errors import InputError

CANNOT_START = 78  # sysexits' EX_CONFIG; the launch file stops on it
END_WITH_PARENT = "HATS_END_WITH_PARENT"
PR_SET_PDEATHSIG = 1


def _interrupt_once(_number: int, _frame: FrameType | None) -> None:
    # Ctrl-C comes twice, from the terminal and from the launch, and the second must not cut the shutdown short.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def end_with_parent() -> None:
    """A launch that is terminated or killed would otherwise leave its nodes running."""
    if os.environ.get(END_WITH_PARENT):
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def start_ros(arguments: list[str]) -> None:
    """Starts rclpy such that SIGINT, SIGTERM and the death of the launch each raise one KeyboardInterrupt."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt_once)
    end_with_parent()

    import rclpy
    from rclpy.signals import SignalHandlerOptions

    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)


def _share_the_cores(name: str) -> None:
    """Pictures yield to the tracks' path, which is short and urgent. Only the networks use several threads."""
    if name in (*CAMERA_NODES, "display"):
        os.nice(5)
    single = ["OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"] + ([] if name in CAMERA_NODES else ["OMP_NUM_THREADS"])
    for variable in single:
        os.environ.setdefault(variable, "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _run(name: str) -> int:
    _share_the_cores(name)
    start_ros(sys.argv)
    import rclpy

    try:
        node = getattr(importlib.import_module(f"hats.ros.nodes.{name}"), name.title().replace("_", "") + "Node")()
    except (InputError, OSError) as error:
        print(f"{name} cannot start: {error}", file=sys.stderr)
        return CANNOT_START
    except ModuleNotFoundError as error:
        print(f"{name} cannot start: it needs {error.name}; see docs/install.md", file=sys.stderr)
        return CANNOT_START
    except Exception:
        traceback.print_exc()
        return CANNOT_START
    try:
        node.finish_building() if node.build_only else rclpy.spin(node)
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return CANNOT_START
    finally:
        node.destroy_node()  # tells the peers at once, and frees the shared memory
        rclpy.shutdown()
    return 0


def main() -> int:
    try:
        return _run(Path(sys.argv[0]).name)
    except KeyboardInterrupt:
        sys.stdout.flush()
        os._exit(0)  # an engine may be building in a thread, and torch is slow to unload
