"""One scene gives the same episodes by every route into the product."""

from functools import partial

import numpy as np
import pytest
from layouts import converters, nuscenes

from hats.datasets.bags.writing import write_bag
from hats.datasets.opening import open_drive
from hats.datasets.replay import messages_of
from hats.explain.drives import explain_drive
from hats.explain.episodes import episodes

ROUTES = {  # the file's name, its writer, and the id that it gives an instance token
    "csv": ("scene.csv", converters.tracks_csv, str),
    "watonomous": ("scene.mcap", converters.watonomous, lambda token: str(int(token[:4], 16))),
    "foxglove": ("scene.mcap", converters.foxglove, lambda token: token[:4]),
    "autoware": ("scene", converters.autoware, str),
    "autoware_auto": ("scene", partial(converters.autoware, package="autoware_auto_perception_msgs"), str),
}


def story(drive, rename=str):
    return [
        (
            round((episode.start - drive.origin) / 1e9, 3),
            round((episode.end - drive.origin) / 1e9, 3),
            episode.action,
            episode.steering,
            [(rename(cause.id), cause.label) for cause in episode.causes],
        )
        for episode in episodes(explain_drive(drive))
    ]


@pytest.fixture(scope="module", params=["simulated", "scene-0103"])
def scene(request, data, tmp_path_factory):
    if request.param == "simulated":
        root, name = nuscenes.write_download(tmp_path_factory.mktemp("nuscenes")), "scene-0001"
    else:
        root, name = data("nuscenes-mini"), request.param
    drive = open_drive(root, name)
    told = story(drive)
    assert len(told) > 1 and any(causes for *_, causes in told)
    return drive, nuscenes.key_frames(root, name)


def test_our_own_bag_tells_the_same_story_as_the_tables(scene, tmp_path):
    drive, _ = scene
    write_bag(messages_of(drive, camera=False), tmp_path / "bag")
    assert story(open_drive(tmp_path / "bag")) == story(drive)


@pytest.mark.parametrize("route", ROUTES)
def test_each_foreign_layout_tells_the_same_story_as_the_tables(scene, route, tmp_path, caplog):
    drive, frames = scene
    name, write, rename = ROUTES[route]
    other = open_drive(write(tmp_path / name, frames))
    assert story(other) == story(drive, rename)
    for ours, theirs in zip(drive.events(camera=False), other.events(camera=False), strict=True):
        np.testing.assert_allclose(theirs.boxes[:, [0, 1, 3, 4, 5]], ours.boxes[:, [0, 1, 3, 4, 5]], atol=1e-4)
        np.testing.assert_allclose(np.exp(1j * theirs.boxes[:, 6]), np.exp(1j * ours.boxes[:, 6]), atol=1e-4)
    assert not caplog.messages
