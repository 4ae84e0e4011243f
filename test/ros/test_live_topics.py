from types import SimpleNamespace

import pytest

from hats.messages.inputs.topics import AUTOWARE, CAMERA_INFO, DISPARITY, IMAGE, MARKERS
from hats.ros.live_topics import LiveTopics, await_discovery
from hats.scene.input_settings import BagTopics

FRONT = {"/front/image_raw": IMAGE, "/front/camera_info": CAMERA_INFO}
LEFT = {"/left/image_raw": IMAGE, "/left/camera_info": CAMERA_INFO}
REAR = {"/rear/image_raw": IMAGE, "/rear/camera_info": CAMERA_INFO}


def test_a_camera_that_dies_is_not_replaced_by_another():
    topics = LiveTopics(BagTopics())
    assert topics.choose(FRONT | LEFT)["image"] == "/front/image_raw"
    assert topics.choose(LEFT)["image"] == "/front/image_raw"


def test_the_rear_camera_and_a_planners_markers_are_never_guessed():
    chosen = LiveTopics(BagTopics()).choose(REAR | {"/planning/trajectory": MARKERS})
    assert chosen == {"image": "/camera/image"}


def test_a_named_topic_is_waited_for_and_brings_its_own_calibration():
    topics = LiveTopics(BagTopics(image_topic="rear/image_raw", tracks_topic="/mine"))
    assert topics.choose(FRONT | {"/objects": AUTOWARE}) == {"image": "/rear/image_raw", "tracks": "/mine"}
    assert topics.choose(FRONT | REAR)["camera_info"] == "/rear/camera_info"


def test_the_next_bag_may_have_other_names():
    topics = LiveTopics(BagTopics())
    topics.choose(FRONT)
    topics.choose({})
    assert topics.choose(LEFT)["image"] == "/left/image_raw"


def test_depth_is_read_before_any_camera_has_started_unless_it_is_left_out():
    published = {"/camera/disparity": DISPARITY}
    assert LiveTopics(BagTopics()).choose(published)["depth"] == "/camera/disparity"
    assert "depth" not in LiveTopics(BagTopics(depth_topic="None")).choose(published)


@pytest.mark.parametrize("arrivals", [[0.1], [3.4], [0.1, 0.2, 3.3], [1.0, 3.5, 5.0, 6.5]])
def test_discovery_waits_for_a_peer_that_shows_only_at_its_next_announcement(arrivals, monkeypatch):
    waits = []
    monkeypatch.setattr("hats.ros.live_topics.time", SimpleNamespace(monotonic=lambda: sum(waits)))
    node = SimpleNamespace(
        get_node_names=lambda: [at for at in arrivals if at <= sum(waits)], get_topic_names_and_types=list
    )
    await_discovery(node, waits.append)
    assert node.get_node_names() == arrivals and sum(waits) < max(arrivals[-1] + 2.5, 4.5)
