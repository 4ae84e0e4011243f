from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from streets import camera, street

from hats.hazard.analyser import HazardAnalyser
from hats.panoptic.ground_truth import LABEL_IDS, from_instance_ids
from hats.scene.classes import ENTITY_CLASSES
from hats.sight.looks import SIZE, close_up


def light_read(third, lamp, top=80):
    picture, coded = street(camera())
    rgb, housing = picture.rgb.copy(), np.s_[max(top, 0) : top + 36, 600:614]
    rgb[housing], coded[housing] = 25, LABEL_IDS[ENTITY_CLASSES.index("traffic light")]
    cv2.circle(rgb, (607, top + 6 + 12 * third), 4, lamp, -1)
    graph = HazardAnalyser().analyse(from_instance_ids(replace(picture, rgb=cv2.blur(rgb, (3, 3))), coded))
    (light,) = (entity.light for entity in graph.entities if entity.label == "traffic light")
    return light


@pytest.mark.parametrize(
    ("third", "lamp", "shown"),
    [(0, (250, 60, 40), "red"), (1, (250, 190, 30), "amber"), (2, (40, 230, 190), "green"), (1, (30, 30, 30), None)],
)
def test_a_lights_colour_is_read(third, lamp, shown):
    assert light_read(third, lamp) == shown


def test_an_amber_light_does_not_turn_red_as_it_leaves_the_top_of_the_picture():
    assert light_read(1, (250, 150, 60), top=-12) != "red"


@given(st.integers(1, 40), st.floats(-50, 50), st.floats(-50, 50), st.floats(0, 60), st.floats(0, 60))
def test_any_box_in_any_picture_gives_a_close_up(side, left, top, width, height):
    box = np.array([left, top, left + width, top + height])
    assert close_up(np.zeros((side, 2 * side, 3), np.uint8), box).shape == (SIZE, SIZE, 3)
