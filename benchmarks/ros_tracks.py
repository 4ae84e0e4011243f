"""Tracks to explanation over DDS at 160 boxes and 20 Hz, beside a plain rclpy node that only reads and answers.

Run it as `scripts/env python benchmarks/ros_tracks.py`.
"""

import subprocess
import sys
import time
from itertools import islice

import ros_load as load

from hats.ros import topics
from hats.ros.isolated import Launch, Watcher, private_domain

BOXES, RATE, FRAMES, WARM_UP = 160, 20, 340, 40
PLAIN_NODE = """
import rclpy
from std_msgs.msg import Header
from vision_msgs.msg import Detection3DArray
rclpy.init()
node = rclpy.create_node("plain")
answers = node.create_publisher(Header, "/answers", 50)
node.create_subscription(Detection3DArray, "/tracked_objects", lambda boxes: answers.publish(boxes.header), 50)
rclpy.spin(node)
"""


def measure(watcher, sensors, frames, answered):
    """The latencies' median and 99th percentile in ms, and how many frames got no answer."""
    answered.clear()
    sent, began = {}, time.perf_counter()
    for number, (stamp, _, odometry, boxes) in enumerate(frames):
        watcher.spin(began + number / RATE - time.perf_counter())
        sent[stamp] = sensors.send(odom=odometry, tracks=boxes)
    watcher.spin(1.0)
    timed = list(sent)[WARM_UP:]
    latencies = [answered[stamp] - sent[stamp] for stamp in timed if stamp in answered]
    return *load.spread(latencies), len(timed) - len(latencies)


def main():
    frames = list(islice(load.crowd(BOXES, RATE), FRAMES))
    with private_domain():
        watcher = Watcher("benchmark")
        sensors = load.Sensors(watcher, odom=frames[0].odom, tracks=frames[0].tracks)
        answers = load.arrivals(watcher, "std_msgs/msg/Header", "/answers")
        explanations = load.arrivals(watcher, "hats_bringup/msg/Explanation", topics.EXPLANATIONS)
        with subprocess.Popen([sys.executable, "-c", PLAIN_NODE]) as plain_node:
            try:
                load.wait(watcher, lambda: watcher.node.count_publishers("/answers"), "the plain node")
                plain = measure(watcher, sensors, frames, answers)
            finally:
                plain_node.kill()

        launch = Launch("rviz:=false", output=subprocess.DEVNULL)
        try:
            load.markers_of(watcher)  # as RViz would, so that the display node works too
            load.wait_for_nodes(watcher, topics.NODES)
            load.wait(watcher, sensors.are_read, "the subscribers")
            alone = measure(watcher, sensors, frames, explanations)
            graphs = load.arrivals(watcher, "hats_bringup/msg/SceneGraph", topics.SCENE_GRAPH)
            with subprocess.Popen([sys.executable, __file__, "camera"]) as camera:
                try:
                    load.wait(watcher, lambda: len(graphs) > 2, "the camera branch")
                    beside = measure(watcher, sensors, frames, explanations)
                finally:
                    camera.terminate()
        finally:
            launch.interrupt()
            watcher.close()
    peer = f"a plain rclpy node that only reads and answers: {plain[0]:.1f} / {plain[1]:.1f} ms"
    for name, (median, tail, dropped) in (("", alone), (", while the camera branch runs", beside)):
        load.row(
            f"`/tracked_objects` to `/hats/explanations`, {BOXES} boxes at {RATE} Hz{name}",
            f"{median:.1f} / {tail:.1f} ms; {dropped} dropped",
            peer,
            f"{plain[0] / median:.2f}× as fast",
        )


def camera():
    """A 2048×1024 camera at 10 Hz, in a process of its own like any driver."""
    watcher, picture = Watcher("camera"), load.full_size_picture()
    sensors = load.Sensors(watcher, image=load.image_at(0, picture))
    began = time.perf_counter()
    for number in range(10**4):
        watcher.spin(began + number / 10 - time.perf_counter())
        sensors.send(image=load.image_at(load.EPOCH + number * 10**8, picture))


if __name__ == "__main__":
    camera() if sys.argv[1:] == ["camera"] else main()
