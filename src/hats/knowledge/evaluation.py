"""Link prediction on held-out edges: the paper's Table II, and the same for each relation."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from hats.knowledge.embedding import Embedding
from hats.knowledge.facts import TEST, TRAIN, Facts, split_edges
from hats.knowledge.graph import CrashGraph
from hats.knowledge.ranking import Figures, by_task, frequency_scorer, rank
from hats.knowledge.training import embedding_scorer, shown_edges

PAPER = {  # its Table II, on its own graph of 2021
    "paper, 1 hop": ((88.04, 79.81, 99.77), (96.76, 94.38, 99.74), (92.40, 87.09, 99.75)),
    "paper, 3 hops": ((88.31, 80.54, 99.77), (95.96, 92.77, 99.80), (92.14, 86.66, 99.79)),
}


@dataclass(frozen=True)
class LinkScores:
    asked: Facts
    ranks: dict[str, np.ndarray]  # (2, E) by method

    def as_dict(self) -> list[dict[str, Any]]:
        """One entry for each method."""
        return [
            {
                "method": method,
                **_plain(ranks),
                "relations": {name: _plain(ranks[:, chosen]) for name, chosen in self._relations().items()},
            }
            for method, ranks in self.ranks.items()
        ]

    def summary(self) -> str:
        rows = {method: list(by_task(ranks).values()) for method, ranks in self.ranks.items()}
        rows |= {method: [Figures(*figures) for figures in tasks] for method, tasks in PAPER.items()}
        lines = [
            f"{len(self.asked.heads)} held-out edges; filtered MRR, H@1 and H@10 in per cent",
            f"{'':<30}{'object':>18}{'subject':>18}{'triplet':>18}",
        ]
        return "\n".join(lines + [f"{method:<30}{_cells(tasks)}" for method, tasks in rows.items()])

    def by_relation(self) -> str:
        lines = []
        for method, ranks in self.ranks.items():
            lines += ["", f"{method:<30}{'object':>18}{'subject':>18}{'edges':>7}"]
            for name, chosen in self._relations().items():
                lines.append(f"{name:<30}{_cells([Figures.of(way) for way in ranks[:, chosen]])}{chosen.sum():>7}")
        return "\n".join(lines)

    def _relations(self) -> dict[str, np.ndarray]:
        return {name: chosen for name in self.asked.relations if (chosen := self.asked.of_relation(name)).any()}


def score_links(model: Embedding, graph: CrashGraph, part: int = TEST) -> LinkScores:
    facts, settings = Facts.of(graph, model.vocabulary), model.settings
    split = split_edges(len(facts.heads), settings.seed)
    name = f"ours, {settings.hops} hop{'s' * (settings.hops > 1)}"
    if settings.leak != "none":
        name += f", LEAKED {settings.leak}"
    scorers = {
        name: embedding_scorer(model, shown_edges(facts, split, settings)),
        "frequency count": frequency_scorer(facts.with_edges(split == TRAIN)),
    }
    asked = facts.with_edges(split == part)
    return LinkScores(asked, {method: rank(scorer, asked, facts) for method, scorer in scorers.items()})


def _plain(ranks: np.ndarray) -> dict[str, dict[str, float]]:
    return {task: asdict(figures) for task, figures in by_task(ranks).items()}


def _cells(tasks: list[Figures]) -> str:
    return "".join(
        f"  {task.mrr:6.1f}{task.hits_at_1:5.1f}{task.hits_at_10:5.1f}".replace("100.0", "  100") for task in tasks
    )
