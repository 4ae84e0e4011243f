import itertools

import numpy as np
import pytest
from fusion.scenes import CAMERA, User, entity, frame, fused, graph

from hats.panoptic.entities import Panoptic
from hats.render.colours import COLOURS, WARNING
from hats.render.lettering import Lettering
from hats.render.overlay import overlay
from hats.scene.classes import ENTITY_CLASSES


def black(width=1024, height=512):
    ids = np.zeros((height, width), np.uint16)
    ids[height // 2 : height * 3 // 4, width * 2 // 5 : width * 3 // 5] = 1
    classes = np.array([ENTITY_CLASSES.index("car")], np.uint8)
    return Panoptic(0, np.zeros((height, width, 3), np.uint8), ids, classes, CAMERA.resized(width, height))


def tint(image):
    hue = image[330, 512] / image[330, 512].max()
    return min(COLOURS, key=lambda level: np.abs(np.divide(COLOURS[level], max(COLOURS[level])) - hue).sum())


@pytest.mark.parametrize("severity", COLOURS)
def test_an_entity_is_tinted_by_its_severity_and_tagged_if_prominent(severity):
    image = overlay(black(), graph(entity(1, "car", 12, severity)))
    assert tint(image) == severity
    assert image[190:245, 400:620].any() == (severity in ("imminent", "caution", "info"))


def test_the_fused_severity_is_shown_unless_it_is_of_another_picture():
    seen = graph(entity(1, "car", 12, "info"))
    hazards = fused(frame(User("1", "car", 12)), seen)
    assert tint(overlay(black(), seen, hazards)) == "imminent"
    assert tint(overlay(black(), graph(*seen.entities, t=1), hazards)) == "info"


def test_a_dark_camera_is_written_on_the_picture():
    clear, dark = (graph(condition=condition) for condition in ("ok", "dark"))
    assert not (overlay(black(), clear, fused(frame(), clear)) == WARNING).all(axis=2).any()
    assert (overlay(black(), dark, fused(frame(), dark)) == WARNING).all(axis=2).any()


@pytest.mark.parametrize(("width", "height"), [(2, 2), (40, 900), (900, 12)])
def test_a_picture_of_any_shape_keeps_its_size(width, height):
    panoptic = black(width, height)
    assert overlay(panoptic, graph(entity(1, "car", 12)), rgb=panoptic.rgb).shape == (height, width, 3)


def test_tags_of_one_spot_do_not_cover_one_another():
    image = np.zeros((512, 1024, 3), np.uint8)
    lettering, colours = Lettering(image, 19), [(200, 20 * n, 0) for n in range(8)]
    for colour in colours:
        lettering.tag(["cross_traffic_conflict, right"], 500, 300, colour)
    areas = [(image == colour).all(axis=2).sum() for colour in colours]
    assert all(one > 0.8 * other for one, other in itertools.permutations(areas, 2))


def test_a_bicycles_tag_does_not_hide_its_rider():
    ids = np.zeros((512, 1024), np.uint16)
    ids[190:250, 700:750], ids[250:310, 700:750] = 1, 2
    classes = np.array([ENTITY_CLASSES.index(name) for name in ("rider", "bicycle")], np.uint8)
    panoptic = Panoptic(0, np.zeros((512, 1024, 3), np.uint8), ids, classes, CAMERA.resized(1024, 512))
    image = overlay(panoptic, graph(entity(1, "rider", 12, "caution"), entity(2, "bicycle", 12, "caution")))
    plates = (image == COLOURS["caution"]).all(axis=2)
    assert plates.sum() > 8000 and plates[195:245, 705:745].mean() < 0.05
