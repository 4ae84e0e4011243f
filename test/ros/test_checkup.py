from contextlib import closing

import pytest

pytest.importorskip("hats_bringup", reason="needs ROS and the built package: use scripts/test")

from vision_msgs.msg import Detection3DArray

from hats.ros.checkup import check_live_system
from hats.ros.isolated import Watcher, private_domain
from hats.scene.input_settings import DriveSettings

HEARING = 0.5


class LateTracker(Watcher):
    """Its topic turns up once the doctor has begun to listen."""

    def spin(self, seconds):
        if seconds == HEARING and not self.node.count_publishers("/late/tracks"):
            self.node.create_publisher(Detection3DArray, "/late/tracks", 1)
        return super().spin(seconds)


def test_a_sensor_that_turns_up_while_the_doctor_listens_is_not_called_missing():
    with private_domain(), closing(LateTracker("doctor")) as watcher:
        texts = [finding.text for finding in check_live_system(watcher, DriveSettings(), HEARING)]
    assert "tracks: /late/tracks has a publisher, and is silent" in texts
    assert not any("no tracked boxes" in text for text in texts)
