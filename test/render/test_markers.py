import itertools

import cv2
import numpy as np
import pytest
from fusion.scenes import BODY, User, ahead, entity, explanation, frame, fused, graph, light

from hats.explain.explanation import Reason
from hats.fusion.fuser import Fuser
from hats.render.colours import COLOURS, WEIGHTS, WORDS
from hats.render.markers import markers

USERS = (
    User("lead", "car", ahead(12)),
    User("rider", "bicycle", 6 - 2.2j, 5),
    User("oncoming", "car", 20 + 3.5j, -10),
    User("cone", "traffic_cone", 10 + 1.8j),
    User("parked", "car", 10 - 9j),
    User("follower", "car", -14, 10),
)


def layer(drawn, namespace):
    return [marker for marker in drawn if marker.namespace == namespace]


def rgb(marker):
    return tuple(round(255 * channel) for channel in marker.colour[:3])


def test_the_view_has_five_colours_ranked_tags_the_edges_and_the_explanation():
    tracks = frame(*USERS)
    why = explanation("decelerate", text="Slowing for the lead.", causes=(Reason("lead", "car", 0.9, ""),))
    drawn = markers(fused(tracks, why), tracks, None, BODY)
    assert [rgb(marker) for marker in layer(drawn, "boxes")] == list(COLOURS.values())
    assert layer(drawn, "tags")[0].text == "1. IMMINENT car 12 m, 1.2 s\nrear_end, front"
    assert [marker.text[:2] for marker in layer(drawn, "tags")] == ["1.", "2.", "3."]
    assert [marker.text for marker in layer(drawn, "minor_tags")] == ["info: head_on, left"]
    assert len(layer(drawn, "qxg")[0].points) == 2 * len(USERS)
    assert layer(drawn, "cause")[0].points[1, :2] == pytest.approx((ahead(12), 0))
    assert layer(drawn, "explanation")[0].text == "Slowing for the lead."
    assert len({(marker.namespace, marker.id) for marker in drawn}) == len(drawn)


def test_images_alone_show_their_hazards_at_their_place():
    seen = graph(light("red", 20), entity(2, "car", 25 + 7j, None))
    drawn = markers(fused(seen), None, seen, BODY)
    (cube,) = layer(drawn, "hazards")
    assert rgb(cube) == COLOURS["imminent"] and cube.position[:2] == pytest.approx((BODY.bumper + 20, -2), abs=0.3)
    assert [rgb(marker) for marker in layer(drawn, "boxes")] == [COLOURS["imminent"], COLOURS[None]]
    assert "no tracks" in layer(drawn, "warnings")[0].text


def test_stale_tracks_leave_a_warning_and_no_boxes():
    fuser, tracks = Fuser(), frame(*USERS)
    fuser.observe_frame(tracks)
    drawn = markers(fuser.hazards("absent", "stale"), tracks, None, BODY, paused=True)
    assert {marker.namespace for marker in drawn} == {"ego", "legend", "warnings"}
    assert all(word in layer(drawn, "warnings")[0].text for word in ("paused", "tracks stale", "no camera"))


def test_a_crowd_costs_few_markers_and_points():
    places = np.random.default_rng(0).uniform(-25, 25, (500, 2)) @ (1, 1j)
    tracks = frame(*(User(str(n), "pedestrian", place, 1j) for n, place in enumerate(places)))
    drawn = markers(fused(tracks), tracks, None, BODY)
    assert len(drawn) <= 32 and sum(len(marker.points) for marker in drawn) < 1000


@pytest.mark.parametrize(
    "vision",  # Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ],
    ids=["normal", "protanopia", "deuteranopia", "tritanopia"],
)
def test_the_colours_stay_apart_for_colour_blind_users(vision):
    seen = ((np.array(list(COLOURS.values())) / 255) ** 2.2 @ np.transpose(vision)).clip(0, 1) ** (1 / 2.2)
    lab = cv2.cvtColor(seen[None].astype(np.float32), cv2.COLOR_RGB2Lab)[0]
    assert min(np.linalg.norm(one - other) for one, other in itertools.combinations(lab, 2)) > 20


def test_severity_is_never_told_by_colour_alone():
    assert len(set(WORDS.values())) == 5
    assert WEIGHTS["imminent"] > WEIGHTS["caution"] > WEIGHTS["info"] > WEIGHTS["relevant_but_not_critical"]
