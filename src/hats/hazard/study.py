"""The paper's ablations and learning curve: the network is trained again for each row and seed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from hats.hazard.evaluation import cases_of
from hats.hazard.examples import Example
from hats.hazard.scoring import HEADS, headline, retrieval
from hats.hazard.training import LEARNING_RATE, Variant, judgements, new_committee, train_hazards
from hats.runtime.training import Schedule

SEEDS = (0, 1, 2)
ROWS = {
    "whole model": (Variant(), 1.0),
    "without ERES": (Variant(eres=False), 1.0),
    "without the crash graph": (Variant(knowledge=False), 1.0),
    "without the disparity encoder": (Variant(depth=False), 1.0),
    "5% of the frames": (Variant(), 0.05),
    "20% of the frames": (Variant(), 0.2),
    "50% of the frames": (Variant(), 0.5),
}


def study(
    by_frame: Sequence[Sequence[Example]], held_out: Mapping[str, Sequence[Example]], steps: int
) -> Iterator[tuple[str, dict[str, dict[str, str]]]]:
    """For each row and each kind of masks, every figure's mean and standard deviation over the seeds."""
    for name, (variant, share) in ROWS.items():
        runs: dict[str, list[dict[str, float]]] = {masks: [] for masks in held_out}
        for seed in SEEDS:
            chosen = np.random.default_rng(seed).permutation(len(by_frame))[: max(1, round(share * len(by_frame)))]
            examples = [example for index in chosen for example in by_frame[index]]
            network = new_committee(examples, variant, seed, members=1)
            train_hazards(network, examples, Schedule(max(1, round(steps * share**0.5)), LEARNING_RATE), seed)
            for masks, scored in held_out.items():
                cases = cases_of(scored, partial(judgements, network))
                recalls = {f"{head} R@1": retrieval(cases, number)["R@1"] for number, head in enumerate(HEADS)}
                runs[masks].append({key: value for key, value in headline(cases).items() if "F1" in key} | recalls)
        yield name, {masks: _spread(figures) for masks, figures in runs.items()}


def _spread(runs: Sequence[Mapping[str, float]]) -> dict[str, str]:
    columns = {key: [run[key] for run in runs] for key in runs[0]}
    return {key: f"{np.mean(values):.1f} ± {np.std(values, ddof=1):.1f}" for key, values in columns.items()}
