"""Runs a network on torch until its engine is built and found to agree, and for good if it is not."""

import logging
import threading
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from hats.runtime.graph import Graph, Runner

TOLERANCE = 0.03
"""A real output's root mean square error over its spread, or the share of a whole-numbered output that differs."""


def disagreement(expected: Sequence[NDArray], actual: Sequence[NDArray]) -> float:
    """The worst of the outputs', on the scale of `TOLERANCE`. NaN is infinitely wrong."""
    errors = [
        np.sqrt(np.mean((right - tried) ** 2)) / (right.std() + 1e-6)
        if right.dtype.kind == "f"
        else np.mean(right != tried)
        for right, tried in zip(expected, actual, strict=True)
    ]
    return float(np.nan_to_num(np.max(errors), nan=np.inf))


class StagedRunner:
    def __init__(self, graph: Graph, reference: Runner, build: Callable[[], None], load: Callable[[], Runner]) -> None:
        self._graph, self._active, self._load = graph, reference, load
        self.trouble = "the TensorRT engine is being built"
        self._failure: Exception | None = None
        self._builder: threading.Thread | None = threading.Thread(target=self._build, args=(build,), daemon=True)
        self._builder.start()

    @property
    def description(self) -> str:
        return f"{self._active.description}, because {self.trouble}" if self.trouble else self._active.description

    def _build(self, build: Callable[[], None]) -> None:
        try:
            build()
        except Exception as error:  # whatever went wrong, torch still works
            self._failure = error

    def settle(self) -> None:
        """Waits for the build, and takes the engine if it gives torch's answer on a sample frame."""
        if self._builder is None:
            return
        self._builder.join()
        self._builder = None
        try:
            if self._failure:
                raise self._failure
            engine, sample = self._load(), self._graph.sample()
            error = disagreement(self._active(*sample), engine(*sample))
        except Exception as failure:
            self.trouble = f"the TensorRT engine failed: {failure}"
        else:
            self.trouble = f"the TensorRT engine differs from it by {error:.0%}" if error > TOLERANCE else ""
            self._active = self._active if self.trouble else engine
        logging.getLogger("hats").log(logging.WARNING if self.trouble else logging.INFO, self.description)

    def __call__(self, *inputs: NDArray) -> list[NDArray]:
        if self._builder and not self._builder.is_alive():
            self.settle()
        return self._active(*inputs)


def trouble_of(runner: Runner) -> str:
    """Why this is not the back end that was chosen; empty if it is."""
    return runner.trouble if isinstance(runner, StagedRunner) else ""


def settle(runner: Runner) -> str:
    """Waits until the runner is on its final back end, and gives `trouble_of` it."""
    if isinstance(runner, StagedRunner):
        runner.settle()
    return trouble_of(runner)
