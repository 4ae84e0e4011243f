"""A PyKEEN model on our split of a crash graph, ranked by our code: the same candidates, filter and ties.

pip install pykeen
python benchmarks/knowledge_pykeen.py GRAPH [--model RotatE] [--seconds 120]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from pykeen.losses import CrossEntropyLoss, NSSALoss
from pykeen.models import model_resolver
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory

from hats.knowledge.evaluation import LinkScores
from hats.knowledge.facts import SPLITS, TRAIN, VALIDATION, Facts, Vocabulary, split_edges
from hats.knowledge.graph import CrashGraph
from hats.knowledge.ranking import Figures, Scorer, rank

OPTIONS = {
    "TransE": {"loss": NSSALoss(margin=6, adversarial_temperature=0.5)},
    "RotatE": {"loss": NSSALoss(margin=3, adversarial_temperature=0.5)},
    "DistMult": {"loss": CrossEntropyLoss(), "regularizer": None},
}


def train_peer(facts: Facts, split: np.ndarray, name: str, seconds: float) -> tuple[Scorer, float]:
    """Trains for about so many CPU seconds. Gives the epoch that validates best, and the seconds spent up to it."""
    training, validation = facts.with_edges(split == TRAIN), facts.with_edges(np.flatnonzero(split == VALIDATION)[::8])
    triples = np.stack([training.heads, training.kind_relations[training.kinds], training.tails], axis=1)
    factory = CoreTriplesFactory.create(torch.tensor(triples), len(facts.types), len(facts.relations))
    options = {"embedding_dim": 32, "random_seed": 0, **OPTIONS[name]}
    model = model_resolver.make(name, triples_factory=factory, **options)
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=factory,
        optimizer=torch.optim.Adam(model.parameters(), lr=0.01),
        negative_sampler_kwargs={"num_negs_per_pos": 8},
        automatic_memory_optimization=False,
    )

    @torch.no_grad()
    def scorer(heads: np.ndarray, kinds: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        backwards, relations = np.divmod(facts.kind_relations[kinds], len(facts.relations))
        scores, ends = np.empty((len(heads), len(candidates)), np.float32), torch.tensor(candidates)
        for row, (head, relation) in enumerate(zip(heads, relations, strict=True)):
            if backwards[row]:
                scores[row] = model.score_h(torch.tensor([[relation, head]]), heads=ends)[0]
            else:
                scores[row] = model.score_t(torch.tensor([[head, relation]]), tails=ends)[0]
        return scores

    spent, epoch, best = 0.0, 0, (0.0, 0.0, {})
    while spent < seconds:
        started, epoch = time.process_time(), epoch + max(epoch // 3, 1)
        loop.train(
            factory, num_epochs=epoch, batch_size=2048, continue_training=spent > 0, use_tqdm=False, pin_memory=False
        )
        spent += time.process_time() - started
        model.eval()
        merit = Figures.of(rank(scorer, validation, facts.with_edges(split <= VALIDATION))[0]).mrr
        if merit > best[0]:
            best = merit, spent, {key: value.clone() for key, value in model.state_dict().items()}
    model.load_state_dict(best[2])
    return scorer, best[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--model", choices=OPTIONS, default="RotatE")
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time for training")
    parser.add_argument("--split", choices=SPLITS[1:], default="test")
    arguments = parser.parse_args()
    graph = CrashGraph.load(arguments.graph)
    facts = Facts.of(graph, Vocabulary.of(graph))
    split = split_edges(len(facts.heads), seed=0)
    scorer, spent = train_peer(facts, split, arguments.model, arguments.seconds)
    asked = facts.with_edges(split == SPLITS.index(arguments.split))
    scores = LinkScores(asked, {f"PyKEEN {arguments.model}": rank(scorer, asked, facts)})
    print(scores.summary(), scores.by_relation(), f"\nbest after {spent:.0f} s of training", sep="\n")
