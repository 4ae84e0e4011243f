"""A 2048×1024 image to its markers through the nodes, beside the same frame in one process.

Run it as `scripts/env python benchmarks/ros_image.py`.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

import ros_load as load

from hats.fusion.fuser import Fuser
from hats.hazard.analyser import HazardAnalyser, HazardSettings
from hats.panoptic.segmenter import Segmenter
from hats.render.markers import markers
from hats.ros import topics
from hats.ros.isolated import Launch, Watcher, private_domain
from hats.scene.camera import CameraGuess
from hats.scene.tracks import EgoBody

FRAMES, WARM_UP, STEP = 55, 5, 2 * 10**8
UDP_ON_LOOPBACK = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<transport_descriptors><transport_descriptor><transport_id>udp</transport_id><type>UDPv4</type>
<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList><maxInitialPeersRange>16</maxInitialPeersRange>
</transport_descriptor></transport_descriptors>
<participant profile_name="udp" is_default_profile="true"><rtps><useBuiltinTransports>false</useBuiltinTransports>
<userTransports><transport_id>udp</transport_id></userTransports><builtin><initialPeersList>
<locator><udpv4><address>127.0.0.1</address></udpv4></locator></initialPeersList></builtin></rtps></participant>
</profiles>"""


class OneProcess:
    def __init__(self):
        self._segmenter, self._analyser, self._fuser = Segmenter(), HazardAnalyser(HazardSettings(threads=1)), Fuser()

    def seconds_for(self, picture):
        began = time.perf_counter()
        graph = self._analyser.analyse(self._segmenter.segment(picture))
        self._fuser.observe_graph(graph)
        markers(self._fuser.hazards(), None, graph, EgoBody())
        return time.perf_counter() - began


def measure(name):
    """The two ways take turns, so that both meet the same machine."""
    picture = replace(load.full_size_picture(), camera=CameraGuess().camera(2048, 1024))
    watcher, launch = Watcher("benchmark"), Launch("rviz:=false", "tracks:=false", output=subprocess.DEVNULL)
    try:
        sensors, drawn = load.Sensors(watcher, image=load.image_at(0, picture)), load.markers_of(watcher)
        one_process, through_nodes, direct = OneProcess(), [], []
        load.wait_for_nodes(watcher, (*topics.CAMERA_NODES, "fusion", "display"))
        load.wait(watcher, sensors.are_read, "the subscriber")
        deadline = time.monotonic() + 30
        for stamp in range(load.EPOCH, load.EPOCH + FRAMES * STEP, STEP):
            sent = sensors.send(image=load.image_at(stamp, picture))
            if watcher.spin(5, lambda stamp=stamp: stamp in drawn):
                through_nodes.append(drawn[stamp] - sent)
            direct.append(one_process.seconds_for(replace(picture, stamp=stamp, rgb=picture.rgb ^ len(direct) % 2)))
            if time.monotonic() > deadline and len(through_nodes) > 2 * WARM_UP:
                break
    finally:
        launch.interrupt()
        watcher.close()
    nodes, alone = load.spread(through_nodes[WARM_UP:]), load.spread(direct[WARM_UP:])
    load.row(
        f"a 2048×1024 image to its markers, through the nodes{name}",
        f"{nodes[0]:.0f} / {nodes[1]:.0f} ms; {len(direct) - len(through_nodes)} lost",
        f"the same frame in one process: {alone[0]:.0f} / {alone[1]:.0f} ms",
        f"{nodes[0] - alone[0]:.0f} ms more",
    )


if __name__ == "__main__":
    with private_domain(), tempfile.NamedTemporaryFile("w", suffix=".xml") as profile:
        if sys.argv[1:] == ["udp"]:
            profile.write(UDP_ON_LOOPBACK)
            profile.flush()
            # ROS's own ways to stay on this machine would add shared memory again, so the profile does it.
            os.environ.pop("ROS_LOCALHOST_ONLY", None)
            os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
            os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = profile.name
            measure(", without shared memory")
        else:
            measure("")
            subprocess.run([sys.executable, __file__, "udp"], check=True)  # Fast DDS reads a profile once a process
