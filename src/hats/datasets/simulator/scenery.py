"""What the street looks like, and the whole scene as the ego vehicle has it before it."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from hats.datasets.simulator.mesh import Mesh, Span, ball, block, disc, faces, joined, patch, rectangle, walls
from hats.datasets.simulator.road_users import GLASS, TYRE, appearance
from hats.datasets.simulator.script import LANE, SIZES, Script, Street
from hats.scene.tracks import EgoBody

ROAD, SIDEWALK, BUILDING, POLE, LIGHT, SIGN, VEGETATION, TERRAIN = 7, 8, 11, 17, 19, 20, 21, 22  # Cityscapes' label ids
ASPHALT, PAINT, PAVING, KERB, GRASS = (98, 100, 106), (232, 232, 226), (176, 170, 162), (205, 203, 198), (112, 142, 84)
FACADES = ((222, 200, 168), (190, 124, 100), (214, 214, 206), (160, 176, 186), (226, 186, 130), (168, 150, 136))
METAL = (92, 98, 104)
START, END = -10.0, 380.0
PAVEMENT, VERGE = 3.6, 2.2  # widths


def _blocks(street: Street) -> list[Span]:
    """The stretches of the street between its junctions."""
    if street.junction is None:
        return [(START, END)]
    return [(START, street.junction - LANE - 0.5), (street.junction + LANE + 0.5, END)]


def _ground(street: Street) -> Iterator[Mesh]:
    right, left = street.right_kerb, street.left_kerb
    yield faces(rectangle((START, 3000), (-2000, 2000)), GRASS).labelled(TERRAIN)
    yield faces(rectangle((START, 3000), (right, left)), ASPHALT).labelled(ROAD)
    blocks = _blocks(street)
    if street.junction is not None:
        yield faces(rectangle((blocks[0][1], blocks[1][0]), (-300, 300)), ASPHALT).labelled(ROAD)
    gaps = [x for x in (street.zebra, street.junction) if x is not None]
    dashes = [x for x in np.arange(START, END, 6.0) if all(abs(x + 1.5 - gap) > 6 for gap in gaps)]
    marks = [rectangle((x, x + 3), (LANE / 2 - 0.06, LANE / 2 + 0.06)) for x in dashes]
    if street.zebra is not None:
        stripes = np.arange(right + 0.3, left - 0.5, 1.0)
        marks += [rectangle((street.zebra - 1.6, street.zebra + 1.6), (y, y + 0.5)) for y in stripes]
    if street.light is not None:
        marks.append(rectangle((street.light - 3, street.light - 2.6), (right + 0.2, LANE / 2)))
    yield faces(marks, PAINT).labelled(ROAD)
    for span in blocks:
        for paving, kerb in (
            ((right - PAVEMENT, right), (right - 0.2, right)),
            ((left, left + PAVEMENT), (left, left + 0.2)),
        ):
            joints = [rectangle((x, x + 0.05), paving) for x in np.arange(*span, 2.0)]
            slabs = faces(rectangle(span, paving), PAVING), faces(joints, (160, 154, 147))
            yield joined([*slabs, block(KERB, span, kerb, (-0.1, 0.02))]).labelled(SIDEWALK)


def _house(rng: np.random.Generator, length: float) -> Mesh:
    """It is anchored at its far end, so that whatever stands before it is painted later."""
    floors = int(rng.integers(2, 5))
    x, y, height = (-length, 0.0), (-5.0, 5.0), floors * 3.1 + 0.8
    windows, frames = [], []
    for wall in walls(rectangle(x, y), rectangle(x, y, height))[[0, 2, 3]]:
        bays = int(np.linalg.norm(wall[1] - wall[0]) / 2.8)
        for bay in range(bays):
            for floor in range(floors):
                across = ((bay + 0.28) / bays, (bay + 0.72) / bays)
                frames.append(patch(wall, across, ((floor * 3.1 + 0.95) / height, (floor * 3.1 + 2.7) / height)))
                windows.append(patch(frames[-1], (0.08, 0.92), (0.08, 0.94)))
    body = block(FACADES[rng.integers(len(FACADES))], x, y, (0, height))
    eaves = block((110, 84, 76), (x[0] - 0.2, 0.2), (-5.3, 5.3), (height, height + 0.45))
    return joined([body, faces(frames, PAINT), faces(windows, GLASS), eaves]).labelled(BUILDING)


def _tree(rng: np.random.Generator) -> Mesh:
    crowns = [
        ball(
            (70 + 9 * n, 118 + 10 * n, 62), (*rng.uniform(-0.7, 0.7, 2), 3.7 + 0.7 * n), rng.uniform(1.2, 1.7), sides=7
        )
        for n in range(3)
    ]
    return joined([block((96, 74, 56), (-0.14, 0.14), (-0.14, 0.14), (0, 3)), *crowns]).labelled(VEGETATION)


def _post(height: float) -> Mesh:
    return block(METAL, (-0.05, 0.05), (-0.05, 0.05), (0, height)).labelled(POLE)


def _crossing_sign() -> Mesh:
    board = block((30, 90, 180), (-0.08, -0.05), (-0.36, 0.36), (2.2, 2.92))
    face = board.quads[3]
    base, top = patch(face, (0.12, 0.88), (0.14, 0.14)), patch(face, (0.5, 0.5), (0.88, 0.88))
    figure = faces([patch(face, (0.45, 0.55), (0.2, 0.5)), *disc(face, 0.5, 0.57, 0.04)], TYRE)
    return joined([_post(2.3), joined([board, faces([*base[:2], *top[2:]], PAINT, glows=True), figure]).labelled(SIGN)])


def _traffic_light(red: bool) -> Mesh:
    housing = block(TYRE, (-0.25, -0.05), (-0.2, 0.2), (2.1, 3.2))
    colours = ((255, 45, 35) if red else (60, 26, 26), (62, 52, 26), (24, 52, 38) if red else (40, 245, 150))
    lamps = [
        faces(disc(housing.quads[3], 0.5, 0.81 - 0.31 * n, 0.14), colour, glows=True)
        for n, colour in enumerate(colours)
    ]
    return joined([_post(2.2), joined([housing, *lamps]).labelled(LIGHT)])


@lru_cache(maxsize=1)
def _fixtures(street: Street) -> Mesh:
    rng = np.random.default_rng(3)
    parts = [joined(_ground(street)).on_the_ground()]
    for start, end in _blocks(street):
        for kerb, outwards in ((street.right_kerb, -1), (street.left_kerb, 1)):
            x = start + 2
            while (length := min(rng.uniform(11, 18), end - 2 - x)) > 6:
                parts.append(_house(rng, length).placed(x + length, kerb + outwards * (PAVEMENT + VERGE + 5.5)))
                x += length + rng.choice([0.0, 0.0, 3.0])
            for x in np.arange(start + 5, end - 3, 19.0):
                parts.append(_tree(rng).placed(x + rng.uniform(-2, 2), kerb + outwards * (PAVEMENT + VERGE / 2)))
    if street.zebra is not None:
        parts.append(_crossing_sign().placed(street.zebra + 2.2, street.right_kerb - 0.6))
    return joined(parts)


def _shadow(label: str, on_pavement: bool) -> Mesh:
    length, width, _ = np.multiply(SIZES[label], 0.54)
    if label == "pedestrian":
        outline = disc(rectangle((-1, 1), (-1, 1)), 0.5, 0.5, length)
    else:
        outline = rectangle((-length, length), (-width, width))
    colour, surface = ((130, 125, 120), SIDEWALK) if on_pavement else ((58, 60, 66), ROAD)
    return faces(outline, colour).labelled(surface).on_the_ground()


def scene_at(script: Script, t: float, body: EgoBody) -> Mesh:
    """Everything at that second, in `base_link`."""
    street = script.street
    parts = [_fixtures(street)]
    if street.light is not None:
        parts.append(_traffic_light(street.red[0] <= t < street.red[1]).placed(street.light, street.right_kerb - 0.4))
    for instance, actor in enumerate(script.actors):
        x, y, yaw = actor.motion.pose(t)
        on_pavement = actor.label == "pedestrian" and not street.right_kerb < y < street.left_kerb
        parts += [_shadow(actor.label, on_pavement).placed(x, y, yaw, actor.scale), appearance(actor, t, instance)]
    x, y, yaw = script.ego.pose(t)
    return joined(parts).placed(-x, -y).placed(body.ego_offset, 0, -yaw)
