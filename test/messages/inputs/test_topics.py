import pytest

from hats.messages.inputs import topics as t
from hats.scene.errors import InputError
from hats.scene.input_settings import BagTopics

ZED = {
    "/zed/node/right/image_rect_color": t.IMAGE, "/zed/node/right/camera_info": t.CAMERA_INFO,
    "/zed/node/left/image_rect_color": t.IMAGE, "/zed/node/left/camera_info": t.CAMERA_INFO,
    "/zed/node/depth/depth_registered": t.IMAGE, "/zed/node/disparity/disparity_image": t.DISPARITY,
    "/zed/node/confidence/confidence_map": t.IMAGE, "/hats/overlay": t.IMAGE, "/hats/markers": t.MARKERS,
}  # fmt: skip
RING = {
    f"/CAM_{side}/{name}": kind
    for side in ("BACK", "FRONT_LEFT", "FRONT", "FRONT_RIGHT")
    for name, kind in (("image/compressed", t.COMPRESSED_IMAGE), ("camera_info", t.CAMERA_INFO))
} | {"/CAM_BACK/depth": t.IMAGE, "/RADAR_FRONT": t.POINTS, "/LIDAR_TOP": t.POINTS}


def test_a_stereo_camera_gives_its_left_image_and_its_disparity():
    assert t.choose_topics(ZED) == {
        "image": "/zed/node/left/image_rect_color",
        "camera_info": "/zed/node/left/camera_info",
        "depth": "/zed/node/disparity/disparity_image",
    }


def test_of_a_ring_of_cameras_the_front_one_is_taken_with_nothing_of_the_others():
    wanted = {"image": "/CAM_FRONT/image/compressed", "camera_info": "/CAM_FRONT/camera_info", "depth": "/LIDAR_TOP"}
    assert t.choose_topics(RING) == wanted
    assert "camera_info" not in t.choose_topics(
        {key: kind for key, kind in RING.items() if key != wanted["camera_info"]}
    )


def test_where_a_camera_looks_counts_for_more_than_its_name():
    types = {"/camera0/image": t.IMAGE, "/camera1/image": t.IMAGE}
    assert (
        t.choose_topics(types, looks_ahead={"/camera0/image": -1, "/camera1/image": 0.99})["image"] == "/camera1/image"
    )


def test_a_trackers_output_is_preferred_to_a_detectors_and_to_markers():
    types = {"/detections": t.DETECTIONS, "/tracker/out": t.DETECTIONS, "/tracks/markers": t.MARKERS}
    assert t.choose_topics(types) == {"tracks": "/tracker/out"}


def test_the_users_names_win_and_a_wrong_one_is_answered_with_what_fits():
    chosen = t.choose_topics(RING, BagTopics(image_topic="CAM_BACK/image/compressed", depth_topic="none"))
    assert chosen == {"image": "/CAM_BACK/image/compressed", "camera_info": "/CAM_BACK/camera_info"}
    with pytest.raises(InputError, match="/front is not there; what fits: /CAM_FRONT/image"):
        t.choose_topics(RING, BagTopics(image_topic="/front"))
