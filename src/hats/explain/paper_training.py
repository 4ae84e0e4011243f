"""The paper's nine classifiers, small enough to ship. Every chain takes its frame's manoeuvre."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import GradientBoostingClassifier, IsolationForest, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import LocalOutlierFactor
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, OneClassSVM

from hats.explain.examples import Examples
from hats.explain.paper_method import MANOEUVRES, Classifiers
from hats.explain.settings import ONE_CLASS_METHODS
from hats.scene.errors import InputError

ESTIMATORS: dict[str, Callable[[], Any]] = {
    "isolation_forest": lambda: IsolationForest(n_estimators=40, contamination=0.1, random_state=0),
    "one_class_svm": lambda: OneClassSVM(nu=0.1),
    "local_outlier_factor": lambda: LocalOutlierFactor(novelty=True, algorithm="brute"),
    "elliptic_envelope": lambda: EllipticEnvelope(support_fraction=0.9, random_state=0),
    "random_forest": lambda: RandomForestClassifier(n_estimators=60, min_samples_leaf=25, random_state=0),
    "neural_network": lambda: MLPClassifier(max_iter=60, random_state=0),
    "logistic_regression": lambda: LogisticRegression(max_iter=300),
    "gradient_boosting": lambda: GradientBoostingClassifier(n_estimators=30, learning_rate=0.3, random_state=0),
    "svm": SVC,
}
CHAINS = 1000  # of each manoeuvre: it balances them, and the kernel methods' cost is quadratic
FEWEST = 50

Chains = dict[str, NDArray[np.float32]]


def sample_chains(drives: Sequence[Examples], most: int = CHAINS) -> Chains:
    """A seeded sample for each manoeuvre that the drives have enough of."""
    rng, sample = np.random.default_rng(0), {}
    for manoeuvre in MANOEUVRES:
        found = [rows for drive in drives for label, rows in drive.chains if label == manoeuvre]
        if (count := sum(map(len, found))) >= FEWEST:
            sample[manoeuvre] = np.concatenate(found)[rng.permutation(count)[:most]].astype(np.float32)
    return sample


def fit_classifiers(method: str, chains: Chains, calculi: tuple[str, ...]) -> Classifiers:
    needed = 1 if method in ONE_CLASS_METHODS else 2
    if len(chains) < needed:
        raise InputError(f"{method} needs {FEWEST} relation chains of each of {needed} or more actions")
    # Chains repeat and are collinear, and the epochs are capped: each of the estimators has a warning for that.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if method in ONE_CLASS_METHODS:
            return Classifiers(calculi, {name: _fit_one_class(method, rows) for name, rows in chains.items()})
        labels = np.repeat(list(chains), [len(rows) for rows in chains.values()])
        estimator = ESTIMATORS[method]().fit(np.concatenate(list(chains.values())), labels)
    if isinstance(estimator, GradientBoostingClassifier):
        estimator._loss.closs = None  # only fitting uses it, and its name differs between scikit-learn's versions
    return Classifiers(calculi, estimator)


def _fit_one_class(method: str, rows: NDArray[np.float32]) -> Any:
    try:
        return ESTIMATORS[method]().fit(rows)
    except ValueError as error:
        raise InputError(f"{method} needs more varied relation chains") from error
