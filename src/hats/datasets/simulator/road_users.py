"""What cars, vans, people and cyclists look like. Each faces +x and stands on the origin."""

import math
from functools import cache

import numpy as np

from hats.datasets.simulator.mesh import Mesh, ball, block, disc, faces, joined, patch, rectangle, solid, walls
from hats.datasets.simulator.script import SIZES, Actor, Colour

PERSON, RIDER, CAR, TRUCK, BICYCLE = 24, 25, 26, 27, 33  # Cityscapes' label ids
GLASS, TYRE, STEEL = (48, 66, 84), (26, 26, 30), (176, 180, 186)
SKIN, HAIR, TROUSERS = (226, 178, 146), (70, 48, 34), (44, 52, 78)


@cache
def _vehicle(label: str, colour: Colour, braking: bool) -> Mesh:
    length, width, height = SIZES[label]
    front, side = length / 2, width / 2
    van = label == "truck"
    waist = 1.15 if van else 0.9
    sill, belt = (rectangle((-front, front), (-side, side), z) for z in (0.22, waist - 0.14))
    shoulder = rectangle((-front + 0.04, front - 0.2), (-side + 0.05, side - 0.05), waist)
    cabin = rectangle((-front + (0.04 if van else 0.45), front - 1.1), (-side + 0.05, side - 0.05), waist)
    roof = rectangle((-front + (0.1 if van else 1.1), front - 1.8), (-side + 0.22, side - 0.22), height)
    right, nose, left, tail = walls(sill, belt)
    right_glass, windscreen, left_glass, rear_glass = walls(cabin, roof)
    axles = (0.19, 0.81)
    panes = [(0.76, 0.96)] if van else [(0.06, 0.48), (0.52, 0.94)]
    windows = [
        patch(face, (0.06, 0.94), (0.4 if van and face is rear_glass else 0.1, 0.9))
        for face in (windscreen, rear_glass)
    ]
    windows += [patch(right_glass, pane, (0.1, 0.86)) for pane in panes]
    windows += [patch(left_glass, (1 - end, 1 - start), (0.1, 0.86)) for start, end in panes]
    tail_light = (255, 70, 50) if braking else (110, 20, 22)
    hub = 0.11 / (waist - 0.36)
    lamps = ((0.04, 0.24), (0.76, 0.96))
    wheels = [
        block(TYRE, (x - 0.22, x + 0.22), (y, y + 0.24), (0, 0.3))
        for x in np.multiply(axles, length) - front
        for y in (-side + 0.01, side - 0.25)
    ]
    return joined([
        *wheels,
        solid(colour, sill, belt, shoulder),
        solid(colour, cabin, roof),
        faces(windows, GLASS),
        faces([patch(end, (0, 1), (0, 0.22)) for end in (nose, tail)] + [patch(nose, (0.3, 0.7), (0.58, 0.9))], TYRE),
        faces([patch(end, (0.37, 0.63), (0.28, 0.48)) for end in (nose, tail)], (235, 235, 228)),
        faces([patch(nose, lamp, (0.64, 0.92)) for lamp in lamps], (250, 246, 220), glows=True),
        faces([patch(tail, lamp, (0.64, 0.92)) for lamp in lamps], tail_light, glows=True),
        *(
            faces([disc(flank, axle, hub, radius) for flank in (right, left) for axle in axles], shade)
            for radius, shade in ((0.33, TYRE), (0.19, STEEL))
        ),
    ])  # fmt: skip


def _limb(colour: Colour, low: tuple[float, float], high: tuple[float, float], y: float, girth: float) -> Mesh:
    """A bar between two (x, z) points."""
    return solid(colour, *(rectangle((x - girth, x + girth), (y - girth, y + girth), z) for x, z in (low, high)))


def _upper_body(
    colour: Colour, hip: tuple[float, float], neck: tuple[float, float], hands: tuple[float, float]
) -> Mesh:
    (hip_x, hip_z), (x, z) = hip, neck
    torso = solid(
        colour,
        rectangle((hip_x - 0.12, hip_x + 0.12), (-0.17, 0.17), hip_z),
        rectangle((x - 0.13, x + 0.12), (-0.21, 0.21), z),
    )
    arms = [
        _limb(colour, (hand, z - 0.6), (x, z - 0.03), y, 0.05) for hand, y in zip(hands, (-0.25, 0.25), strict=True)
    ]
    return joined(
        [*arms, torso, ball(SKIN, (x, 0, z + 0.14), 0.125), ball(HAIR, (x - 0.02, 0, z + 0.15), 0.135, (0.1, 1))]
    )


def _person(colour: Colour, stride: float) -> Mesh:
    legs = [_limb(TROUSERS, (foot, 0), (0, 0.9), y, 0.075) for foot, y in ((stride, -0.09), (-stride, 0.09))]
    return joined([*legs, _upper_body(colour, (0, 0.85), (0, 1.47), (-0.8 * stride, 0.8 * stride))])


def _bicycle() -> Mesh:
    frame = walls(*(rectangle((-0.9, 0.9), (-0.03, 0.03), z) for z in (0, 1)))
    wheels = [disc(flank, axle, 0.34, 0.34, hole=0.28) for flank in frame[::2] for axle in (0.19, 0.81)]
    treads = [block(TYRE, (x, x + 0.04), (-0.03, 0.03), (0.02, 0.66)) for x in (-0.72, 0.68)]
    tubes = [
        ((-0.55, 0.34), (-0.25, 0.9)),
        ((0.55, 0.34), (0.4, 1.0)),
        ((-0.1, 0.3), (0.42, 0.9)),
        ((-0.1, 0.3), (-0.25, 0.9)),
    ]
    return joined([faces(wheels, TYRE), *treads, *(_limb(STEEL, *tube, 0, 0.025) for tube in tubes)])


def appearance(actor: Actor, t: float, instance: int) -> Mesh:
    """The actor in the world at that second."""
    motion = actor.motion
    swing = math.sin(motion.travelled(t) * 4.2 / actor.scale) * min(motion.speed(t), 1.0)
    if actor.label == "pedestrian":
        parts = {PERSON: _person(actor.colour, 0.3 * swing)}
    elif actor.label == "bicycle":
        legs = [_limb(TROUSERS, (-0.05, 0.32 + y * swing), (-0.22, 0.98), y, 0.065) for y in (-0.13, 0.13)]
        parts = {
            BICYCLE: _bicycle(),
            RIDER: joined([*legs, _upper_body(actor.colour, (-0.25, 0.92), (0.05, 1.45), (0.4, 0.4))]),
        }
    else:
        braking = motion.speed(t + 0.1) < motion.speed(t) or motion.speed(t) == 0 < motion.travelled(t)
        parts = {TRUCK if actor.label == "truck" else CAR: _vehicle(actor.label, actor.colour, braking)}
    body = joined(part.labelled(label * 1000 + instance) for label, part in parts.items())
    return body.placed(*motion.pose(t), actor.scale)
