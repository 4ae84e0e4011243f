import itertools

import numpy as np
import pytest

from hats.datasets.simulator.scenarios import SCENARIOS, simulate
from hats.panoptic.condition import ConditionMonitor
from hats.scene.camera import Picture
from hats.scene.classes import ENTITY_CLASSES
from hats.scene.errors import InputError
from hats.scene.tracks import EGO


def boxes(drive):
    return np.vstack([tracks.boxes for tracks in drive.events(camera=False)])


def test_a_seed_gives_one_drive_and_another_seed_another():
    assert np.array_equal(boxes(simulate("cut-in", 3, noise=0.2)), boxes(simulate("cut-in", 3, noise=0.2)))
    assert not np.array_equal(boxes(simulate("cut-in", 3)), boxes(simulate("cut-in", 4)))


@pytest.mark.parametrize("speed", [6, 10, 14])
@pytest.mark.parametrize("name", SCENARIOS)
def test_nobody_drives_through_the_ego(name, speed):
    from hats.fusion.surroundings import Surroundings
    from hats.qxg.builder import QxgBuilder

    drive, builder = simulate(name, speed=speed, rate=5), QxgBuilder()
    for tracks in drive.events(camera=False):
        assert tracks.ids[0] == EGO
        assert (np.abs(Surroundings.of(builder.update(tracks), drive.body).gaps()) > 0.1).all()


@pytest.mark.parametrize("left_hand", [False, True])
def test_the_masks_and_the_depth_agree_with_the_boxes(left_hand):
    drive = simulate("cyclist", left_hand=left_hand)
    tracks, depth, masks, picture = itertools.islice(drive.events(masks=True), 4)
    centre = tracks.boxes[tracks.ids.index("12"), :3] + (drive.body.ego_offset, 0, 0.3)
    (u, v), distance = picture.camera.project(centre)
    assert ENTITY_CLASSES[masks.classes[masks.ids[round(v), round(u)] - 1]] == "rider"
    assert 1 / depth.values[round(v), round(u)] == pytest.approx(distance, abs=0.5)
    assert (u < picture.camera.cx) == left_hand


def test_a_standing_camera_is_not_taken_for_frozen():
    drive, monitor = simulate("empty-road", speed=0), ConditionMonitor()
    pictures = itertools.islice((event for event in drive.events() if isinstance(event, Picture)), 6)
    assert {monitor.observe(picture.stamp, picture.rgb) for picture in pictures} == {"ok"}


def test_an_unknown_scenario_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="crossing, child"):
        simulate("motorway")
