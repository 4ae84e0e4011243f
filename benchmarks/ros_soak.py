"""A long run through the launch file with ever-new ids. Memory and latency should stay flat.

Run it as `scripts/env python benchmarks/ros_soak.py`; it takes half an hour, and is no part of `hats bench` or CI.
"""

import argparse
import subprocess
import time

import ros_load as load

from hats.ros import topics
from hats.ros.isolated import isolated_launch

RATE, PARTS = 10, 6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30.0)
    parser.add_argument("--boxes", type=int, default=100)
    parser.add_argument("--camera-rate", type=int, choices=(0, 1, 2, 5, 10), default=5, help="Hz; 0 is tracks alone")
    options = parser.parse_args()
    picture = load.full_size_picture() if options.camera_rate else None
    with isolated_launch("rviz:=false", f"camera:={bool(picture)}", output=subprocess.DEVNULL) as (launch, watcher):
        crowd, seen = load.crowd(options.boxes, RATE), set()
        *_, odometry, boxes = next(crowd)
        camera = {"image": load.image_at(0, picture)} if picture else {}
        sensors = load.Sensors(watcher, odom=odometry, tracks=boxes, **camera)
        answered = load.arrivals(watcher, "hats_bringup/msg/Explanation", topics.EXPLANATIONS)
        load.markers_of(watcher)
        load.wait_for_nodes(watcher, [name for name in topics.NODES if picture or name not in topics.CAMERA_NODES])
        load.wait(watcher, sensors.are_read, "the subscribers")
        watcher.spin(2)
        nodes, frames = launch.children(), round(options.minutes * 60 * RATE / PARTS)
        load.row("minute", "ids so far", "median ms", "p99 ms", "dropped", *(f"{name} MB" for name in nodes))
        load.row(*["---"] * (5 + len(nodes)))
        began = time.perf_counter()
        for part in range(PARTS):
            sent = {}
            for number in range(part * frames, (part + 1) * frames):
                stamp, ids, odometry, boxes = next(crowd)
                seen.update(ids)
                watcher.spin(began + number / RATE - time.perf_counter())
                sent[stamp] = sensors.send(odom=odometry, tracks=boxes)
                watcher.spin(1 / RATE, lambda stamp=stamp: stamp in answered)
                if picture and number % (RATE // options.camera_rate) == 0:
                    sensors.send(image=load.image_at(stamp, picture))
            watcher.spin(2, lambda stamp=stamp: stamp in answered)
            latencies = [answered.pop(stamp) - at for stamp, at in sent.items() if stamp in answered]
            if launch.children() != nodes:
                raise SystemExit("a node died")
            load.row(
                f"{(time.perf_counter() - began) / 60:.0f}",
                str(len(seen)),
                *(f"{each:.1f}" for each in load.spread(latencies)),
                str(len(sent) - len(latencies)),
                *(f"{load.megabytes(pid):.0f}" for pid in nodes.values()),
            )


if __name__ == "__main__":
    main()
