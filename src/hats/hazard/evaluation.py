"""Held-out frames, prepared once and scored with any model."""

from collections.abc import Callable, Sequence

import numpy as np
from tqdm import tqdm

from hats.hazard.analyser import HazardAnalyser, HazardSettings
from hats.hazard.examples import Example, LabelledFrame, scoring_examples, training_examples
from hats.hazard.judgement import Judgement
from hats.hazard.scoring import Case
from hats.panoptic.segmenter import Segmenter, SegmenterSettings

MASKS = ("given masks", "end to end")
Judge = Callable[[Sequence[Example]], list[Judgement]]


class Preparation:
    def __init__(self, segmenter: str, left_hand: bool) -> None:
        self._segmenter = None if segmenter == "none" else Segmenter(SegmenterSettings(model=segmenter))
        self._left_hand = left_hand

    def for_training(self, frames: Sequence[LabelledFrame]) -> list[list[Example]]:
        """Each frame's examples."""
        random = np.random.default_rng(0)
        progress = tqdm(frames, "preparing", mininterval=2)
        return [training_examples(frame, self._segmenter, self._left_hand, random) for frame in progress]

    def for_scoring(self, frames: Sequence[LabelledFrame]) -> dict[str, Sequence[Example]]:
        progress = tqdm(frames, "preparing held-out frames", mininterval=2)
        versions = zip(*(scoring_examples(frame, self._segmenter, self._left_hand) for frame in progress), strict=True)
        return dict(zip(MASKS, versions, strict=False))


def deployed(model: str) -> Judge:
    """Judges as the node does, on its back end."""
    analyser = HazardAnalyser(HazardSettings(hazard_model=model))
    return lambda examples: [analyser.judge(example.cues, len(example.truth.targets) - 1) for example in examples]


def cases_of(examples: Sequence[Example], judge: Judge) -> list[Case]:
    return [Case(example.truth, verdict) for example, verdict in zip(examples, judge(examples), strict=True)]
