"""The life of a node's process. Each node's program is this one, under the node's name."""

import ctypes
import gc
import importlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from hats.ros.topics import CAMERA_NODES
from hats.scene.errors import InputError

CANNOT_START = 78  # sysexits' EX_CONFIG; the launch file stops on it
END_WITH_PARENT = "HATS_END_WITH_PARENT"
PR_SET_PDEATHSIG = 1

interrupted = threading.Event()
"""Compiled code can turn a KeyboardInterrupt into another exception, so this says whether there was one."""


def _interrupt_once(_number: int, _frame: FrameType | None) -> None:
    # Ctrl-C comes twice, from the terminal and from the launch, and the second must not cut the shutdown short.
    if not interrupted.is_set():
        interrupted.set()
        sys.excepthook = lambda *_: None  # a compiled module prints what interrupts its import
        sys.unraisablehook = lambda _: None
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


@contextmanager
def running(node: Any) -> Iterator[None]:
    """Ends quietly on an interrupt, and in any case tells the peers and frees the shared memory."""
    import rclpy

    try:
        yield
    except BaseException:
        if not interrupted.is_set():
            raise
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        node.destroy_node()
        rclpy.shutdown()


def _started(name: str) -> Any:
    _share_the_cores(name)
    start_ros(sys.argv)
    return getattr(importlib.import_module(f"hats.ros.nodes.{name}"), name.title().replace("_", "") + "Node")()


def _spin(node: Any) -> None:
    from rclpy.executors import SingleThreadedExecutor

    gc.freeze()  # a collection then skips the libraries' objects, and costs no frame tens of milliseconds
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    with running(node):
        if node.build_only:
            node.finish_building()
            return
        # An exception raised inside compiled code can crash it. The node's tick ends each wait soon enough.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: interrupted.set())
        while not interrupted.is_set():
            executor.spin_once()


def main() -> int:
    name, node, status = Path(sys.argv[0]).name, None, 0
    try:
        node = _started(name)
        _spin(node)
    except BaseException as error:
        if not interrupted.is_set():
            status = 1 if node else CANNOT_START
            if isinstance(error, InputError | OSError):
                print(f"{name} cannot start: {error}", file=sys.stderr)
            elif isinstance(error, ModuleNotFoundError):
                print(f"{name} cannot start: it needs {error.name}; see docs/install.md", file=sys.stderr)
            else:
                traceback.print_exc()
    sys.stdout.flush()
    os._exit(status)  # an engine may be building in a thread, and torch is slow to unload
