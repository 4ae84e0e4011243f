from pathlib import Path

import pytest

from hats.ros.installation import check_dds
from hats.ros.transport import large_image_environment

PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
LOCAL = {"ROS_LOCALHOST_ONLY": "1"}
PLENTY = 2**30


@pytest.mark.parametrize(
    "choice",
    [
        {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"},
        {PROFILE: "mine.xml"},
        {"FASTDDS_DEFAULT_PROFILES_FILE": "mine.xml"},
        {"FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA"},
        {"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"},
    ],
)
def test_a_users_dds_profile_and_allocator_are_left_alone(choice):
    assert set(large_image_environment(choice | {"MALLOC_MMAP_THRESHOLD_": "1"})) == {"MALLOC_TRIM_THRESHOLD_"}


@pytest.mark.parametrize(
    ("environment", "closed"),
    [
        ({}, False),
        (LOCAL | {"ROS_DISTRO": "humble"}, True),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, True),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": "laptop"}, False),
    ],
)
def test_our_profile_opens_the_network_only_where_ros_has_it_open(environment, closed, tmp_path):
    profile = Path(large_image_environment(environment | {"ROS_HOME": str(tmp_path)})[PROFILE]).read_text()
    assert "<type>SHM</type>" in profile and ("<address>127.0.0.1</address>" in profile) == closed


def warnings(environment, receive_buffer=PLENTY, free_memory=PLENTY):
    return " ".join(each.text for each in check_dds(environment, receive_buffer, free_memory) if each.level != "ok")


def test_the_doctor_finds_buffers_that_are_too_small_for_images(tmp_path):
    profile = tmp_path / "dds.xml"
    profile.write_text("<segment_size>524288</segment_size>")
    cyclone = LOCAL | {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}
    assert warnings(LOCAL) == ""
    assert "64 MB free" in warnings(LOCAL, free_memory=64 * 2**20)
    assert "segment" in warnings(LOCAL | {PROFILE: str(profile)})
    assert "208 kB" in warnings(cyclone, receive_buffer=212992) and "SocketReceiveBufferSize" in warnings(cyclone)
    profile.write_text('<segment_size>33554432</segment_size><SocketReceiveBufferSize min="10MB"/>')
    assert (
        warnings(LOCAL | {PROFILE: str(profile)}) == warnings(cyclone | {"CYCLONEDDS_URI": f"file://{profile}"}) == ""
    )


def test_the_doctor_says_when_the_topics_are_open_to_the_network():
    assert "any computer" in warnings({})
