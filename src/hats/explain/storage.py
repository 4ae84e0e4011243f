"""The models' files: explainer.npz for the default method, and one skops file for each of the paper's."""

import math
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hats.explain.anomalies import PATTERNS
from hats.explain.blame import CUES, ROLES
from hats.explain.paper_method import Classifiers
from hats.scene.errors import InputError
from hats.weights import SHIPPED

FORMAT_VERSION = 1
_UNREADABLE = (KeyError, TypeError, ValueError, AttributeError, ImportError, EOFError, zipfile.BadZipFile)
_TRUSTED = ["sklearn.tree._tree.Tree", "sklearn.neural_network._stochastic_optimizers.AdamOptimizer"]
"""Beyond what skops trusts by itself."""


@dataclass(frozen=True)
class Model:
    weights: NDArray[np.float64]  # (ROLES, CUES)
    frequencies: NDArray[np.float64]  # of each pattern that `anomalies` knows


def _file(folder: str | Path, name: str) -> Path:
    path = (Path(folder).expanduser() if folder else SHIPPED) / name
    if not path.is_file():
        raise InputError(
            f"there is no {name} in {path.parent}: explainer_model is a folder from `hats train explainer`"
        )
    return path


def _check_version(path: Path, version: int) -> None:
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, not {FORMAT_VERSION}: train it again")


def save_model(model: Model, folder: Path) -> None:
    np.savez_compressed(folder / "explainer.npz", format_version=FORMAT_VERSION, **vars(model))


def load_model(folder: str | Path = "") -> Model:
    path = _file(folder, "explainer.npz")
    try:
        with np.load(path) as stored:
            _check_version(path, int(stored["format_version"]))
            weights = stored["weights"].reshape(len(ROLES), len(CUES))
            return Model(np.asarray_chkfinite(weights), stored["frequencies"].reshape(math.prod(PATTERNS)))
    except _UNREADABLE as error:
        raise InputError(f"{path} is not a model from `hats train explainer`") from error


def save_classifiers(classifiers: Classifiers, method: str, folder: Path) -> None:
    import skops.io

    stored = {"format_version": FORMAT_VERSION, **vars(classifiers)}
    skops.io.dump(stored, folder / f"explainer-{method}.skops", compression=zipfile.ZIP_DEFLATED, compresslevel=9)


def load_classifiers(method: str, folder: str | Path = "") -> Classifiers:
    import skops.io
    from sklearn.exceptions import InconsistentVersionWarning

    path = _file(folder, f"explainer-{method}.skops")
    try:
        with warnings.catch_warnings():
            if not folder:  # the shipped files come from the oldest scikit-learn that we pin, and tests load them
                warnings.simplefilter("ignore", InconsistentVersionWarning)
            stored = skops.io.load(path, trusted=_TRUSTED)
        _check_version(path, stored["format_version"])
        return Classifiers(tuple(stored["calculi"]), stored["estimators"])
    except _UNREADABLE as error:
        raise InputError(f"{path} cannot be loaded ({error}): make it again with `hats train explainer`") from error
