"""Start-up, memory, and how soon the launched nodes meet each fault.

Run it as `scripts/env python benchmarks/ros_faults.py`.
"""

import os
import signal
import subprocess
import time

import ros_load as load
from visualization_msgs.msg import MarkerArray

from hats.ros import topics
from hats.ros.isolated import Launch, isolated_launch, private_domain


class Car:
    """Sends 20 boxes at 10 Hz and a 2048×1024 image at 5 Hz, and keeps the view's warnings."""

    def __init__(self, watcher, picture):
        self._watcher, self._picture, self._number, self._due = watcher, picture, 0, 0.0
        self._crowd = load.crowd(20, 10)
        *_, odometry, boxes = next(self._crowd)
        self._sensors = load.Sensors(watcher, odom=odometry, tracks=boxes, image=load.image_at(0, picture))
        self.silent, self.warnings, self.stamp, self.last_sent = "", None, 0, {}
        self.graphs = load.arrivals(watcher, "hats_bringup/msg/SceneGraph", topics.SCENE_GRAPH)
        self.explanations = load.arrivals(watcher, "hats_bringup/msg/Explanation", topics.EXPLANATIONS)
        self.markers = load.markers_of(watcher)
        watcher.node.create_subscription(MarkerArray, topics.MARKERS, self._on_markers, 1)

    def _on_markers(self, view):
        self.warnings = "".join(marker.text for marker in view.markers if marker.ns == "warnings")

    def _drive(self):
        if time.perf_counter() >= self._due:
            self._due, self._number = time.perf_counter() + 0.1, self._number + 1
            self.stamp, _, odometry, boxes = next(self._crowd)
            messages = {"odom": odometry, "tracks": boxes}
            if self._number % 2:
                messages["image"] = load.image_at(self.stamp, self._picture)
            for role in [role for role in messages if role != self.silent]:
                self.last_sent[role] = self._sensors.send(**{role: messages[role]})

    def until(self, condition, what):
        load.wait(self._watcher, lambda: self._drive() or condition(), what)
        return time.perf_counter()

    def until_whole(self):
        """Until both branches and the view have results for frames from now on."""
        since, streams = self.stamp + 2 * 10**8, (self.graphs, self.explanations, self.markers)
        return self.until(
            lambda: all(max(stream, default=0) > since for stream in streams) and "stale" not in self.warnings,
            "results",
        )


def main():
    picture = load.full_size_picture()
    with private_domain():
        Launch("build_only:=true", output=subprocess.DEVNULL).process.wait()  # warms the caches
    with isolated_launch("rviz:=false", output=subprocess.DEVNULL) as (launch, watcher):
        began, car = time.perf_counter(), Car(watcher, picture)
        first = car.until(lambda: car.warnings is not None, "a marker") - began
        whole = car.until_whole() - began
        load.row("launch to first marker", f"{first:.1f} s; {whole:.1f} s to results of both branches", "", "")
        car.until(lambda: len(car.graphs) > 30, "thirty frames")
        total = sum(map(load.megabytes, [launch.process.pid, *launch.children().values()]))
        load.row("memory of all nodes and the launch", f"{total:.0f} MB", "", "")

        for role, word in (("tracks", "tracks stale"), ("odom", "tracks stale"), ("image", "camera stale")):
            car.silent = role
            told = car.until(lambda word=word: word in car.warnings, word) - car.last_sent[role]
            load.row(f"the last {role} message to a warning in the view", f"{told:.2f} s", "", "")
            car.silent = ""
            car.until_whole()

        took = {}
        for name in ("panoptic", "scene_graph", "qxg", "explainer", "fusion", "display"):
            killed = time.perf_counter()
            os.kill(launch.children()[name], signal.SIGKILL)
            car.until(lambda killed=killed: time.perf_counter() > killed + 1, "a second")
            took[name] = car.until_whole() - killed
        slowest = max(took, key=took.get)
        load.row(
            "a killed node to its next result", f"{min(took.values()):.1f} to {took[slowest]:.1f} s ({slowest})", "", ""
        )

        began = time.perf_counter()
        launch.interrupt()
        load.row("Ctrl-C to the end of every process", f"{time.perf_counter() - began:.2f} s", "", "")


if __name__ == "__main__":
    main()
