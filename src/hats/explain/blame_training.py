"""Multiple-instance learning of what is in a driver's way, from no labels but the drivers' own actions.

A driver is held back a moment later with probability 1 - (1 - background) * product(1 - reaction * in_the_way), over
the road users around it. The background is the "no road user" outcome: lights, signs and bends.
Expectation-maximisation shares out each hold-up, and refits the logistic regressions to those shares.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from hats.explain.blame import ROLES
from hats.explain.examples import Bag

ROUNDS = 50
SPEED_BANDS = (3.0, 7.0)  # m/s: each band, and standing, has its own background

FIRST_GUESS = {
    # at which it is as likely in the way as not: m to the side, multiples of the headway ahead, rad round a bend
    "leader": (1.2, 1.25, 3.0),
    "waiting_vehicle": (0.7, 1.5, 0.8),
    "obstacle": (0.5, 1.1, 0.4),
    "person": (2.0, 1.2, 3.0),
    "crossing_person": (4.0, 1.6, 6.0),
    "crossing_vehicle": (3.0, 1.5, 6.0),
    "oncoming_vehicle": (0.9, 1.8, 6.0),
}
SURE = 3.0  # the logit at the front bumper
GUESS_EXAMPLES = 30  # what the guess is worth
CONFOUNDED, ANCHOR = ("waiting_vehicle", "obstacle", "crossing_person", "crossing_vehicle", "oncoming_vehicle"), 0.25
"""These come with red lights and junctions, which tracks do not show, so their guess keeps a share of the weight."""


def first_weights() -> NDArray[np.float64]:
    side, ahead, bend = np.array([FIRST_GUESS[role] for role in ROLES]).T
    ones = np.ones(len(ROLES))
    return SURE * np.column_stack([ones, -0.1 * ones, -1 / (side + 0.2), -1 / ahead**2, -1 / bend])


def fit_weights(bags: Sequence[Bag]) -> NDArray[np.float64]:
    """(ROLES, CUES). A role that the drives hardly have keeps the first guess."""
    weights = first_weights()
    owner = np.repeat(np.arange(len(bags)), [len(bag.roles) for bag in bags])
    if not len(owner):
        return weights
    roles = np.array([role for bag in bags for role in bag.roles])
    cues = np.array([row for bag in bags for row in bag.cues])
    held = np.array([bag.held_back for bag in bags])
    band = np.array([0 if bag.stands else 1 + np.searchsorted(SPEED_BANDS, bag.speed) for bag in bags])
    kind = 2 * roles + (band[owner] == 0)  # how often drivers react depends on the role, and on whether they stand
    guess = expit((weights[roles] * cues).sum(axis=1))
    background, reaction = np.full(band.max() + 1, 0.2), np.full(kind.max() + 1, 0.5)
    for _ in range(ROUNDS):
        in_way = expit((weights[roles] * cues).sum(axis=1))
        holds = in_way * reaction[kind]
        free = (1 - background[band]) * np.exp(np.bincount(owner, np.log1p(-holds), len(bags)))
        caused = held[owner] * holds / (1 - free[owner])
        was_in_way = caused + (1 - caused) * (in_way - holds) / (1 - holds)
        background = (np.bincount(band, held * background[band] / (1 - free)) + 1) / (np.bincount(band) + 2)
        reaction = (np.bincount(kind, caused) + 1) / (np.bincount(kind, was_in_way) + 2)
        for role in np.flatnonzero(np.bincount(roles) >= GUESS_EXAMPLES):
            rows = roles == role
            anchor = ANCHOR * (ROLES[role] in CONFOUNDED) + GUESS_EXAMPLES / rows.sum()
            weights[role] = _fit(cues[rows], (was_in_way[rows] + anchor * guess[rows]) / (1 + anchor))
    return weights


def _fit(cues: NDArray[np.float64], targets: NDArray[np.float64]) -> NDArray[np.float64]:
    """Soft targets, as each row once with either answer. Being further away never counts towards being in the way."""
    regression = LogisticRegression(C=100.0, solver="newton-cholesky")
    regression.fit(np.tile(cues[:, 1:], (2, 1)), np.repeat([1, 0], len(cues)), np.concatenate([targets, 1 - targets]))
    return np.concatenate([regression.intercept_, np.minimum(regression.coef_[0], 0.0)])
