import cmath
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qxg.made_up import built, drive, moved, steady

from hats.qxg.builder import QxgBuilder
from hats.qxg.calculi import SLACK, load_calculus
from hats.qxg.settings import QxgSettings
from hats.scene.errors import InputError
from hats.scene.tracks import Tracks


def allen(b, a, tolerance):
    """From the definitions: the relation of interval b to interval a."""

    def order(p, q):
        return "=" if abs(p - q) <= tolerance else "<" if p < q else ">"

    ends = order(b[0], a[0]) + order(b[1], a[1])
    if ends == "<<":
        return {"<": "before", "=": "meets", ">": "overlaps"}[order(b[1], a[0])]
    if ends == ">>":
        return {">": "after", "=": "met_by", "<": "overlapped_by"}[order(b[0], a[1])]
    inside = {"==": "equals", "=<": "starts", "=>": "started_by", ">=": "finishes", "<=": "finished_by"}
    return {**inside, "><": "during", "<>": "contains"}[ends]


def reference(a, b, velocity_a, velocity_b, settings):
    """One pair, the plain way."""
    turn = cmath.exp(-1j * a[6])
    between = complex(b[0] - a[0], b[1] - a[1])
    corners = [
        (between + complex(i * b[3], j * b[4]) / 2 * cmath.exp(1j * b[6])) * turn for i in (-1, 1) for j in (-1, 1)
    ]
    xs, ys = [c.real for c in corners], [c.imag for c in corners]
    tolerance = settings.ra_tolerance + SLACK
    along = allen((min(xs), max(xs)), (-a[3] / 2, a[3] / 2), tolerance)
    across = allen((min(ys), max(ys)), (-a[4] / 2, a[4] / 2), tolerance)

    def move(velocity, direction):
        speed = (complex(*velocity) / direction * abs(direction)).real
        return "neither" if abs(speed) <= settings.qtc_speed + SLACK else "towards" if speed > 0 else "away"

    band = sum(abs(between) > limit + SLACK for limit in settings.qdc_distances)
    return {
        "qdc": ("very_close", "close", "far", "very_far")[band],
        "ra": f"{along},{across}",
        "qtc": f"{move(velocity_a, between)},{move(velocity_b, -between)}",
        "star": ("front", "left", "rear", "right")[round(cmath.phase(between * turn) / (math.pi / 2)) % 4],
    }


def edge(frame, a=0, b=1):
    return {name: load_calculus(name).RELATIONS[frame.relations[c, a, b]] for c, name in enumerate(frame.calculi)}


def crowd(seed, count=12):
    rng = np.random.default_rng(seed)
    spread = rng.choice([3, 10, 50])
    boxes = np.column_stack(
        [rng.uniform(-spread, spread, (count, 3)), rng.uniform(0.3, 8, (count, 3)), rng.uniform(-3, 3, count)]
    )
    step = np.column_stack([rng.normal(0, 1, (count, 2)), np.zeros((count, 5))])
    ids = ("ego", *map(str, range(1, count)))
    return [Tracks(n * 500_000_000, ids, np.zeros(count, np.uint8), boxes + n * step) for n in range(3)]


@given(
    st.integers(0, 10**6),
    st.sampled_from([QxgSettings(), QxgSettings(("qdc", "ra", "qtc", "star"), (1, 2, 9), 0.4, 1)]),
)
def test_the_kernels_agree_with_a_plain_reference(seed, settings):
    frames = crowd(seed)
    frame, boxes = built(frames, settings)[-1], frames[-1].boxes
    for a, b in itertools.permutations(range(len(boxes)), 2):
        assert edge(frame, a, b) == reference(boxes[a], boxes[b], frame.velocities[a], frame.velocities[b], settings)


worlds = st.tuples(st.floats(-1e6, 1e6), st.floats(-1e7, 1e7), st.floats(-math.pi, math.pi))


@given(st.integers(0, 10**6), worlds)
def test_moving_and_turning_the_world_changes_no_relation(seed, world):
    frames = crowd(seed)
    there = built([moved(tracks, *world) for tracks in frames])
    assert np.array_equal(built(frames)[-1].relations, there[-1].relations)


@pytest.mark.parametrize(
    ("x", "y", "calculus", "relation"),
    [
        (3, 4, "qdc", "very_close"),
        (5.01, 0, "qdc", "close"),
        (0, -30, "qdc", "close"),
        (30, 40, "qdc", "far"),
        (50.01, 0, "qdc", "very_far"),
        (7, 7, "star", "front"),
        (7, 7.01, "star", "left"),
        (-7, -7, "star", "rear"),
        (0, -7, "star", "right"),
        (0, 0, "star", "front"),
        (0, 0, "ra", "equals,equals"),
        (4.2, 0, "ra", "met_by,equals"),
        (4.25, -1.8, "ra", "met_by,meets"),
        (-4.26, 1, "ra", "before,overlapped_by"),
    ],
)
@given(world=worlds)
def test_a_pair_on_a_boundary_keeps_its_relation_in_any_world(x, y, calculus, relation, world):
    tracks = drive(steady(0, 0), {"b": ("car", steady(x, y))}, seconds=0)[0]
    assert edge(built([moved(tracks, *world)])[0])[calculus] == relation


def test_each_object_moves_towards_or_away_by_its_own_motion():
    frame = built(drive(steady(0, 0, 10), {"lead": ("car", steady(40, 0, 5))}, seconds=1))[-1]
    assert (edge(frame)["qtc"], edge(frame, 1, 0)["qtc"]) == ("towards,away", "away,towards")


def test_a_user_adds_a_calculus_in_one_file(tmp_path):
    file = tmp_path / "heading.py"
    file.write_text(
        "import numpy as np\n"
        "RELATIONS = ('same', 'opposite')\n"
        "def relate(bodies, settings, out):\n"
        "    out[:] = np.outer(bodies.cos, bodies.cos) + np.outer(bodies.sin, bodies.sin) < 0\n"
    )
    builder = QxgBuilder(QxgSettings(calculi=("star", str(file))))
    frame = builder.update(drive(steady(0, 0), {"b": ("car", steady(9, 3, -1))}, seconds=0)[0])
    assert frame.calculi == ("star", "heading")
    assert builder.relation_names["heading"][frame.relations[1, 0, 1]] == "opposite"


@pytest.mark.parametrize(
    ("values", "message"),
    [({"calculi": ("rcc8",)}, "choose from qdc"), ({"qdc_distances": (9, 5, 50)}, "three rising")],
)
def test_a_bad_choice_of_calculi_is_named(values, message):
    with pytest.raises(InputError, match=message):
        QxgBuilder(QxgSettings(**values))
