"""One track's filter: standing, steady and manoeuvring hypotheses, mixed by how well each predicts (an IMM).

A parked car's velocity stays near zero under a tracker's noise, and a sudden start or braking still shows quickly.
The axes share one covariance, so turning the world changes nothing. Rates are per second, so any frame rate works.
"""

import math
from typing import Any

import numpy as np
from numba import njit

STANDING, STEADY, MANOEUVRING = range(3)

FILTER_FIELDS = [
    ("weights", "f8", (3,)),  # of each hypothesis
    ("means", "c16", (3, 3)),  # hypothesis × (position, velocity, acceleration), as x + iy
    ("covariances", "f8", (3, 6)),  # hypothesis × (pp, pv, pa, vv, va, aa)
    ("position", "c16"),  # the three below are the weighted means
    ("velocity", "c16"),
    ("acceleration", "c16"),
]

VEHICLE, WALKER, FIXTURE, OWN = range(4)
HABITS = np.array(
    [
        # first speed (m/s), share that stands, starts (1/s), speed at a start (m/s),
        # then surge (m²/s³) and jerk (m²/s⁵) when manoeuvring, and both when steady
        [10.0, 0.6, 0.03, 0.5, 0.1, 5.0, 0.01, 0.05],
        [1.5, 0.4, 0.15, 1.3, 1.0, 0.0, 0.05, 0.0],
        [2.0, 0.98, 0.002, 0.5, 0.3, 0.0, 0.05, 0.0],
        [20.0, 0.2, 0.2, 0.2, 0.02, 4.0, 0.005, 0.2],
    ]
)
SETTLES, VEERS, HALTS = 0.5, 0.1, 2.0  # 1/s: manoeuvring to steady, the reverse, and slow to standing
CRAWL = 0.3  # m/s: only what is about this slow can come to stand
DRIFT = 0.002  # m²/s: how far a standing box wanders

compiled = njit(cache=True, error_model="numpy")


@compiled
def squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@compiled
def start(track: Any, position: complex, variance: float, kind: int) -> None:
    speed, standing = HABITS[kind, 0], HABITS[kind, 1]
    for mode in range(3):
        track.weights[mode] = standing if mode == STANDING else (1 - standing) / 2
        for term in range(6):
            track.covariances[mode, term] = 0.0
        track.means[mode, 0], track.means[mode, 1], track.means[mode, 2] = position, 0.0, 0.0
        track.covariances[mode, 0] = variance
        track.covariances[mode, 3] = 0.0 if mode == STANDING else speed * speed
    track.covariances[MANOEUVRING, 5] = HABITS[kind, 5] / 2
    track.position, track.velocity, track.acceleration = position, 0.0, 0.0


@compiled
def spread(track: Any, dt: float) -> float:
    """The variance of the position `dt` from now, if the track manoeuvres."""
    c = track.covariances[MANOEUVRING]
    return c[0] + dt * (2 * c[1] + dt * (c[3] + c[2] + dt * (c[4] + dt * c[5] / 4)))


@compiled
def _switch(track: Any, source: int, target: int, dt: float, kind: int) -> None:
    """Moves the weight that changes hypothesis within `dt`, and with it that share of the mean and covariance."""
    m, c = track.means, track.covariances
    surprise = 0.0
    if source == STANDING:
        rate, surprise = HABITS[kind, 2], HABITS[kind, 3] ** 2
    elif target == STANDING:
        doubt = CRAWL * CRAWL + c[source, 3]
        rate = HALTS * CRAWL * CRAWL / doubt / (1 + squared(m[source, 1]) / (4 * doubt)) ** 4
    else:
        rate = SETTLES if target == STEADY else VEERS
    moved = track.weights[source] * rate * dt / (1 + rate * dt)
    track.weights[source] -= moved
    track.weights[target] += moved
    share = moved / track.weights[target]
    p, v, a = m[source, 0] - m[target, 0], m[source, 1] - m[target, 1], m[source, 2] - m[target, 2]
    m[target, 0] += share * p
    m[target, 1] += share * v
    m[target, 2] += share * a
    for term, (one, other) in enumerate(((p, p), (p, v), (p, a), (v, v), (v, a), (a, a))):
        between = (one.real * other.real + one.imag * other.imag) / 2
        c[target, term] += share * (c[source, term] - c[target, term] + (1 - share) * between)
    c[target, 3] += share * surprise


@compiled
def advance(track: Any, position: complex, variance: float, dt: float, turn: float, kind: int) -> None:
    """Takes in a position, measured `dt` after the last one, in which time the track has turned by `turn`."""
    _switch(track, STEADY, STANDING, dt, kind)
    _switch(track, MANOEUVRING, STANDING, dt, kind)
    _switch(track, MANOEUVRING, STEADY, dt, kind)
    _switch(track, STEADY, MANOEUVRING, dt, kind)
    _switch(track, STANDING, MANOEUVRING, dt, kind)
    m, c = track.means, track.covariances
    total = 0.0
    for mode in range(3):
        p, v, a = m[mode, 0], m[mode, 1], m[mode, 2]
        pp, pv, pa, vv, va, aa = c[mode, 0], c[mode, 1], c[mode, 2], c[mode, 3], c[mode, 4], c[mode, 5]
        surge, jerk = HABITS[kind, 4], HABITS[kind, 5]
        if mode == STEADY:
            surge, jerk = HABITS[kind, 6], HABITS[kind, 7]
        if mode == STANDING:
            v, a, pv, pa, vv, va, aa, surge, jerk = 0j, 0j, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
            pp += (DRIFT + variance / 4) * dt
        # A vehicle's acceleration turns with it; held fixed, a bend would read as speeding up.
        turned = a * complex(1 - turn * turn / 2, turn)
        p, v, a = p + dt * (v + dt * (2 * a + turned) / 6), v + dt * (a + turned) / 2, turned
        pp += dt * (2 * pv + dt * (vv + pa + dt * (va + surge / 3 + dt * (aa / 4 + dt * jerk / 20))))
        pv += dt * (vv + pa + dt * (1.5 * va + surge / 2 + dt * (aa / 2 + dt * jerk / 8)))
        pa += dt * (va + dt * (aa / 2 + dt * jerk / 6))
        vv += dt * (2 * va + surge + dt * (aa + dt * jerk / 3))
        va += dt * (aa + dt * jerk / 2)
        aa += dt * jerk

        error, gain = position - p, 1 / (pp + variance)
        m[mode, 0], m[mode, 1], m[mode, 2] = p + pp * gain * error, v + pv * gain * error, a + pa * gain * error
        c[mode, 0], c[mode, 1], c[mode, 2] = pp - pp * pp * gain, pv - pp * pv * gain, pa - pp * pa * gain
        c[mode, 3], c[mode, 4], c[mode, 5] = vv - pv * pv * gain, va - pv * pa * gain, aa - pa * pa * gain
        # Student's t with 8 degrees of freedom: one wild box does not overturn a hypothesis.
        track.weights[mode] *= gain / (1 + squared(error) * gain / 8) ** 5
        total += track.weights[mode]
    track.position, track.velocity, track.acceleration = 0.0, 0.0, 0.0
    for mode in range(3):
        weight = track.weights[mode] = max(track.weights[mode] / total, 1e-12)
        track.position += weight * m[mode, 0]
        track.velocity += weight * m[mode, 1]
        track.acceleration += weight * m[mode, 2]


@compiled
def wrapped(angle: float) -> float:
    return angle - 2 * math.pi * np.floor(angle / (2 * math.pi) + 0.5)
