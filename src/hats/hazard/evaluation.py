"""Held-out frames, prepared once and scored with any model."""

import os
from collections.abc import Callable, Sequence

import numpy as np
from tqdm.contrib.concurrent import thread_map

from hats.hazard.analyser import HazardAnalyser, HazardSettings
from hats.hazard.examples import Example, Preparation
from hats.hazard.judgement import Judgement
from hats.hazard.labels import HazardFrame
from hats.hazard.scoring import Case
from hats.panoptic.segmenter import Segmenter, SegmenterSettings
from hats.runtime.backend import has_cuda
from hats.sight.reader import SightReader, SightSettings

MASKS = ("given masks", "end to end")
Judge = Callable[[Sequence[Example]], list[Judgement]]


def for_training(preparation: Preparation, frames: Sequence[HazardFrame]) -> list[list[Example]]:
    """Each frame's examples."""
    return _in_parallel(lambda n: preparation.to_learn(frames[n], np.random.default_rng(n)), len(frames), "preparing")


def for_scoring(preparation: Preparation, frames: Sequence[HazardFrame]) -> dict[str, Sequence[Example]]:
    by_frame = _in_parallel(lambda n: preparation.to_score(frames[n]), len(frames), "preparing held-out frames")
    return dict(zip(MASKS, zip(*by_frame, strict=True), strict=False))


def _in_parallel(prepare: Callable[[int], list[Example]], count: int, title: str) -> list[list[Example]]:
    workers = 1 if has_cuda() else min(len(os.sched_getaffinity(0)), 4)  # an engine serves one frame at a time
    return thread_map(prepare, range(count), max_workers=workers, desc=title, mininterval=2)


def prepared_with(segmenter: str, sight: str, left_hand: bool) -> Preparation:
    masks = None if segmenter == "none" else Segmenter(SegmenterSettings(model=segmenter, threads=1))
    return Preparation(masks, SightReader(SightSettings(sight_model=sight, threads=1)).read, left_hand)


def deployed(model: str) -> Judge:
    """Judges as the node does, on its back end."""
    analyser = HazardAnalyser(HazardSettings(hazard_model=model))
    return lambda examples: [analyser.judge(example.cues, len(example.truth.targets) - 1) for example in examples]


def cases_of(examples: Sequence[Example], judge: Judge) -> list[Case]:
    return [Case(example.truth, verdict) for example, verdict in zip(examples, judge(examples), strict=True)]
