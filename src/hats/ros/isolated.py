"""The real launch file on a ROS domain of its own, with a node to watch it: for the demo, tests and benchmarks."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from hats.ros.process import END_WITH_PARENT
from hats.ros.transport import large_image_environment
from hats.scene.errors import InputError

DOMAINS = range(101, 70, -1)  # above 101, a domain's ports are among those that Linux hands out


@contextmanager
def private_domain() -> Iterator[int]:
    """Moves this process and its children off the network, to a domain that neither the user nor another run has."""
    before = dict(os.environ)
    with socket.socket(socket.AF_UNIX) as claim:
        for domain in DOMAINS:
            with suppress(OSError):
                if str(domain) != before.get("ROS_DOMAIN_ID"):
                    claim.bind(f"\0hats-domain-{domain}")
                    break
        else:
            raise InputError("every private ROS domain is in use")
        for name in ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS"):
            os.environ.pop(name, None)
        os.environ |= {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        if before.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        try:
            yield domain
        finally:
            os.environ.clear()
            os.environ.update(before)


class Watcher:
    """A node on the current domain, which runs only while it is asked to."""

    def __init__(self, name: str) -> None:
        added = large_image_environment(os.environ)
        os.environ.update(added)
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node(name, context=self._context, start_parameter_services=False)
        for variable in added:  # the launch must find them unset, as it does for a user
            del os.environ[variable]
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    def spin(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        """Whether the condition came true in time."""
        end = time.monotonic() + seconds
        while not until():
            if (left := end - time.monotonic()) <= 0:
                return False
            self._executor.spin_once(timeout_sec=min(left, 0.05))
        return True

    def close(self) -> None:
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)


class Launch:
    """The launch file in a process group of its own, as in another terminal."""

    def __init__(self, *arguments: str, output: IO | None = None) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-m", "hats.ros.launcher", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=os.environ | {END_WITH_PARENT: "1", "PYTHONUNBUFFERED": "1"},
            preexec_fn=os.setpgrp,
        )

    def children(self) -> dict[str, int]:
        """Each running node's process id, by name. The player is `hats`."""
        pid = self.process.pid
        found = {}
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(OSError, IndexError):  # it has just ended
                found[Path(Path(f"/proc/{child}/cmdline").read_text().split("\0")[1]).name] = int(child)
        return found

    def interrupt(self) -> int:
        """Ctrl-C, and the exit status."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait()


@contextmanager
def isolated_launch(*arguments: str, output: IO | None = None) -> Iterator[tuple[Launch, Watcher]]:
    with ExitStack() as stack:
        stack.enter_context(private_domain())
        watcher = Watcher("hats_watcher")
        stack.callback(watcher.close)
        launch = Launch(*arguments, output=output)
        stack.callback(launch.interrupt)
        yield launch, watcher
