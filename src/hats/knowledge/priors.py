"""The vectors that the hazard network takes from the crash graph's embedding. Needs numpy only."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hats.scene.errors import InputError
from hats.weights import SHIPPED

FORMAT_VERSION = 1
SHIPPED_PRIORS = SHIPPED / "knowledge-priors.npz"


@dataclass(frozen=True)
class Priors:
    """float32. Each row has a mean square of 1."""

    classes: np.ndarray  # (19, d) in the order of ENTITY_CLASSES
    mechanisms: np.ndarray  # (8, d) in the order of MECHANISMS
    severity_groups: dict[str, np.ndarray]  # (n, d) for each of the seven, by rising code and without unknown codes

    def save(self, path: Path) -> None:
        arrays = {"classes": self.classes, "mechanisms": self.mechanisms, **self.severity_groups}
        np.savez(path, format_version=FORMAT_VERSION, **arrays)


def load_priors(path: Path = SHIPPED_PRIORS) -> Priors:
    """The shipped vectors, from CISS 2017 to 2023, or the priors.npz that `hats train knowledge` wrote."""
    content = io.BytesIO(path.read_bytes())
    try:
        arrays = dict(np.load(content, allow_pickle=False))
        if (version := arrays.pop("format_version")) != FORMAT_VERSION:
            raise ValueError(f"its format is version {version}, not {FORMAT_VERSION}")
        return Priors(arrays.pop("classes"), arrays.pop("mechanisms"), arrays)
    except Exception as error:  # numpy, zipfile and zlib each have their own kinds
        raise InputError(f"{path} is not a whole file of priors: {error}") from error
