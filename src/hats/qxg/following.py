"""The compiled step that follows every track from one frame to the next, through a tracker's faults."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hats.qxg.kalman import FILTER_FIELDS, OWN, STANDING, advance, compiled, spread, squared, start, wrapped
from hats.scene.tracks import LENGTH, WIDTH, YAW, X, Y

TRACK = np.dtype(
    [
        *FILTER_FIELDS,
        ("sightings", "i8"),
        ("born", "f8"),
        ("times", "f8", (3,)),  # of the last three sightings, newest first
        ("places", "c16", (3,)),
        ("yaws", "f8", (3,)),  # unwrapped, with flips undone
        ("noise", "f8", (2,)),  # the variance of a measured coordinate, and of a measured yaw
        ("yaw", "f8"),
        ("yaw_rate", "f8"),
        ("yaw_covariance", "f8", (3,)),
        ("flipped", "f8"),  # for how long the tracker has had the box the other way round
        ("jumps", "i8"),  # in the ego's localisation, in a row
    ],
    align=True,
)

FIRST_NOISE = (0.2**2, 0.05**2)  # until the tracker's own is known
OWN_FIRST_NOISE = (0.03**2, 0.005**2)
LEAST_NOISE, OWN_LEAST_NOISE = 0.04**2, 0.01**2
LEAST_YAW_NOISE = 0.002**2
NOISE_MEMORY = 12  # sightings
SWERVE = 0.05  # rad²/s³
FLIP = math.radians(135)
LONGEST_FLIP = 1.5  # s: after it, the tracker is believed
HARDEST = 10.0  # m/s²: nothing on a road changes its velocity faster


@compiled
def _expected(track: Any, now: float) -> complex:
    dt = now - track.times[0]
    return track.position + dt * (track.velocity + dt * track.acceleration / 2)


@compiled
def _fits(track: Any, place: complex, now: float, margin: float) -> bool:
    dt = now - track.times[0]
    doubt = math.sqrt(spread(track, dt) + track.noise[0])
    reach = margin + max(5 * doubt, HARDEST * dt * dt / 2) if track.sightings > 1 else margin + 7 * doubt
    return squared(place - _expected(track, now)) < reach * reach


@compiled
def _move(track: Any, before: complex, after: complex, angle: float) -> None:
    """Carries a track's past into a world that has been shifted and turned."""
    turn = complex(math.cos(angle), math.sin(angle))
    for i in range(3):
        track.places[i] = after + (track.places[i] - before) * turn
        track.yaws[i] += angle
        track.means[i, 0] = after + (track.means[i, 0] - before) * turn
        track.means[i, 1] *= turn
        track.means[i, 2] *= turn
    track.position = after + (track.position - before) * turn
    track.velocity *= turn
    track.acceleration *= turn
    track.yaw += angle


@compiled
def _absorb_jump(table: Any, slots: NDArray[np.intp], boxes: NDArray[np.float64], now: float) -> None:
    """When the ego's pose jumps, the past jumps with it, and so does that of the boxes if they came along."""
    ego = table[slots[0]]
    if ego.sightings < 2 or now == ego.times[0]:
        return
    dt, after = now - ego.times[0], complex(boxes[0, X], boxes[0, Y])
    angle = wrapped(boxes[0, YAW] - ego.yaw - ego.yaw_rate * dt)
    if abs(angle) < 0.05 + dt * (0.5 + dt) + 5 * math.sqrt(ego.noise[1]):
        angle = 0.0
    if (angle == 0 or abs(angle) > FLIP) and _fits(ego, after, now, 0.2 if ego.sightings > 5 else 1.5):
        ego.jumps = 0
        return
    ego.jumps += 1
    if ego.jumps > 2:  # there and back is one bad pose, but a third jump in a row means that the estimate is wrong
        ego.sightings = 0
        return
    before, turn = _expected(ego, now), complex(math.cos(angle), math.sin(angle))
    votes = 0
    for row in range(1, len(slots)):
        track, place = table[slots[row]], complex(boxes[row, X], boxes[row, Y])
        if track.sightings > 0:
            stayed = _expected(track, now)
            votes += 1 if squared(place - after - (stayed - before) * turn) < squared(place - stayed) else -1
    for slot in range(len(table)):
        if slot == slots[0] or (votes >= 0 and table[slot].sightings > 0):
            _move(table[slot], before, after, angle)


@compiled
def _sort_out_ids(table: Any, slots: NDArray[np.intp], boxes: NDArray[np.float64], now: float) -> None:
    """A box that cannot be its id's last one takes over the motion of another such id, or else starts afresh."""
    strays = np.empty(len(slots), np.intp)
    count = 0
    for row in range(1, len(slots)):
        track = table[slots[row]]
        if track.sightings > 0 and not _fits(track, complex(boxes[row, X], boxes[row, Y]), now, 1.0):
            strays[count] = row
            count += 1
    pasts = np.empty(count, TRACK)
    for i in range(count):
        pasts[i] = table[slots[strays[i]]]
    for row in strays[:count]:
        place, nearest = complex(boxes[row, X], boxes[row, Y]), np.inf
        table[slots[row]].sightings = 0
        for i in range(count):
            miss = squared(place - _expected(pasts[i], now))
            if miss < nearest and pasts[i].sightings > 1 and _fits(pasts[i], place, now, 0.0):
                table[slots[row]], nearest = pasts[i], miss


@compiled
def _learn_noise(track: Any, place: complex, yaw: float, now: float) -> None:
    """A parabola through the last three sightings predicts any real motion well, so what it misses is noise."""
    a, b, c = now - track.times[0], now - track.times[1], now - track.times[2]
    u, v, w = b * c / ((b - a) * (c - a)), a * c / ((a - b) * (c - b)), a * b / ((a - c) * (b - c))
    scale = 1 + u * u + v * v + w * w
    off = u * (track.places[0] - place) + v * (track.places[1] - place) + w * (track.places[2] - place)
    turned = u * (track.yaws[0] - yaw) + v * (track.yaws[1] - yaw) + w * (track.yaws[2] - yaw)
    share = 1 / min(track.sightings, NOISE_MEMORY)
    track.noise[0] += share * (squared(off) / (2 * scale) - track.noise[0])
    track.noise[1] += share * (turned * turned / scale - track.noise[1])


@compiled
def _advance_yaw(track: Any, yaw: float, dt: float) -> None:
    c, moving = track.yaw_covariance, 1 - track.weights[STANDING]
    swerve = SWERVE * (moving + 0.002)
    track.yaw_rate *= 1 - (1 - moving) * dt / (dt + 0.3)  # what stands does not turn
    yy = c[0] + dt * (2 * c[1] + dt * (c[2] + dt * swerve / 3))
    yr, rr = c[1] + dt * (c[2] + dt * swerve / 2), c[2] + dt * swerve
    expected = track.yaw + track.yaw_rate * dt
    gain = 1 / (yy + max(track.noise[1], LEAST_YAW_NOISE))
    track.yaw = expected + yy * gain * (yaw - expected)
    track.yaw_rate += yr * gain * (yaw - expected)
    c[0], c[1], c[2] = yy - yy * yy * gain, yr - yy * yr * gain, rr - yr * yr * gain


@compiled
def _observe(track: Any, place: complex, yaw: float, now: float, kind: int, usual: NDArray[np.float64]) -> float:
    """Takes in one box, and returns its yaw with a flip undone."""
    least = OWN_LEAST_NOISE if kind == OWN else LEAST_NOISE
    if track.sightings == 0:
        track.noise[0], track.noise[1] = OWN_FIRST_NOISE if kind == OWN else (usual[0], usual[1])
        start(track, place, max(track.noise[0], least), kind)
        track.born, track.yaw, track.yaw_rate, track.flipped, track.jumps = now, yaw, 0.0, 0.0, 0
        track.yaw_covariance[0], track.yaw_covariance[1], track.yaw_covariance[2] = track.noise[1], 0.0, 0.03
        unwrapped = yaw
    else:
        dt = now - track.times[0]
        if abs(wrapped(yaw - track.yaws[0])) < FLIP:
            track.flipped = 0.0
        elif track.flipped + dt <= LONGEST_FLIP:
            track.flipped += dt
            yaw = wrapped(yaw + math.pi)
        else:
            track.flipped = 0.0
            track.yaw += math.pi
            for i in range(3):
                track.yaws[i] += math.pi
        if dt == 0:
            return yaw
        unwrapped = track.yaws[0] + wrapped(yaw - track.yaws[0])
        if track.sightings >= 3:
            _learn_noise(track, place, unwrapped, now)
        # A few sightings can look quiet by chance, so a track never counts as far better than the tracker's others.
        variance = max(track.noise[0], least, 0.0 if kind == OWN else usual[0] / 2)
        advance(track, place, variance, dt, min(max(track.yaw_rate * dt, -0.5), 0.5), kind)
        _advance_yaw(track, unwrapped, dt)
    for i in (2, 1):
        track.times[i], track.places[i], track.yaws[i] = track.times[i - 1], track.places[i - 1], track.yaws[i - 1]
    track.times[0], track.places[0], track.yaws[0] = now, place, unwrapped
    track.sightings += 1
    return yaw


@compiled
def follow(
    table: Any,
    slots: NDArray[np.intp],
    kinds: NDArray[np.uint8],
    boxes: NDArray[np.float64],
    now: float,
    memory: float,
    usual: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float32]]:
    """Updates `table` and the tracker's `usual` noise, and puts the filtered poses in `boxes`.

    Returns velocities (N, 2), the rows acceleration, yaw rate and age (3, N), and the rows of `Bodies` (8, N).
    """
    count = len(slots)
    for slot in slots:
        if now - table[slot].times[0] > memory:
            table[slot].sightings = 0
    _absorb_jump(table, slots, boxes, now)
    _sort_out_ids(table, slots, boxes, now)
    velocities, rates, bodies = np.empty((count, 2)), np.empty((3, count)), np.empty((8, count), np.float32)
    deviation, yaw_deviation, known = 0.0, 0.0, 0
    for row in range(count):
        track, place = table[slots[row]], complex(boxes[row, X], boxes[row, Y])
        yaw = boxes[row, YAW] = _observe(track, place, boxes[row, YAW], now, kinds[row] if row else OWN, usual)
        if row and track.sightings > 3:
            deviation += math.sqrt(math.sqrt(track.noise[0]))  # a mean of roots, which the few wild tracks do not sway
            yaw_deviation += math.sqrt(math.sqrt(track.noise[1]))
            known += 1
        v, a = track.velocity, track.acceleration
        velocities[row, 0], velocities[row, 1] = v.real, v.imag
        rates[0, row] = (a.real * v.real + a.imag * v.imag) / max(math.sqrt(squared(v)), 0.2)
        rates[1, row], rates[2, row] = track.yaw_rate, now - track.born
        bodies[0, row], bodies[1, row] = place.real - boxes[0, X], place.imag - boxes[0, Y]
        bodies[2, row], bodies[3, row] = math.cos(yaw), math.sin(yaw)
        bodies[4, row], bodies[5, row] = boxes[row, LENGTH] / 2, boxes[row, WIDTH] / 2
        bodies[6, row], bodies[7, row] = v.real, v.imag
        if row:
            boxes[row, X], boxes[row, Y] = track.position.real, track.position.imag
            boxes[row, YAW] = yaw + wrapped(track.yaw - yaw)
    if known:
        usual[0], usual[1] = (deviation / known) ** 4, (yaw_deviation / known) ** 4
    return velocities, rates, bodies
