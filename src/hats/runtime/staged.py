"""Runs a network on torch until its engine is built and found to agree, and for good if it is not."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import ClassVar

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
    """A process builds one engine at a time, and loads none meanwhile.

    torch refuses a second export beside the first, and a build's synchronising would break a CUDA graph's capture.
    """

    _last_builder: ClassVar[threading.Thread | None] = None

    def __init__(self, graph: Graph, reference: Runner, build: Callable[[], None], load: Callable[[], Runner]) -> None:
        self._graph, self._active, self._load = graph, reference, load
        self.trouble = "the TensorRT engine is being built"
        self._failure: Exception | None = None
        self._is_settled = False
        builder = threading.Thread(target=self._build, args=(build, self._last_builder), daemon=True)
        StagedRunner._last_builder = builder
        builder.start()

    @property
    def description(self) -> str:
        return f"{self._active.description}, because {self.trouble}" if self.trouble else self._active.description

    def _build(self, build: Callable[[], None], earlier: threading.Thread | None) -> None:
        if earlier:
            earlier.join()
        try:
            build()
        except Exception as error:  # whatever went wrong, torch still works
            self._failure = error

    def settle(self) -> None:
        """Waits for the builds, and takes the engine if it gives torch's answer on a sample frame."""
        if self._is_settled or self._last_builder is None:
            return
        self._last_builder.join()
        self._is_settled = True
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
        if self._last_builder and not self._last_builder.is_alive():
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
