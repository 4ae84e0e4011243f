"""1-to-N training with reciprocal relations (HATS, equation 19)."""

import copy
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import torch
from scipy.sparse.csgraph import connected_components
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from hats.knowledge.doubt import doubtful_rivals
from hats.knowledge.embedding import Embedding
from hats.knowledge.facts import RECORD_TYPES, TRAIN, VALIDATION, Facts, Vocabulary, split_edges
from hats.knowledge.graph import CrashGraph
from hats.knowledge.queries import queries_for
from hats.knowledge.ranking import Figures, Scorer, rank
from hats.knowledge.settings import EmbeddingSettings

VALIDATIONS = 8
VALIDATION_EDGES = 6000  # a sample, which keeps validation's cost linear in the graph's size
NEVER = -1e3  # as a score


def train_embedding(graph: CrashGraph, settings: EmbeddingSettings) -> Embedding:
    torch.manual_seed(settings.seed)
    model = Embedding(Vocabulary.of(graph), settings)
    facts = Facts.of(graph, model.vocabulary)
    split = split_edges(len(facts.heads), settings.seed)
    training, shown = facts.with_edges(split == TRAIN), shown_edges(facts, split, settings)
    random = np.random.default_rng(settings.seed)
    validation = facts.with_edges(random.permutation(np.flatnonzero(split == VALIDATION))[:VALIDATION_EDGES])
    known = facts.with_edges(split <= VALIDATION)

    def loss(batch: Facts) -> Tensor:
        hidden = random.random(len(batch.heads)) < settings.hidden_share
        visible = batch if settings.leak == "edges" else batch.with_edges(~hidden)
        return edge_losses(model, visible, batch.with_edges(hidden), batch).mean()  # (19)

    def merit() -> float:
        return Figures.of(rank(embedding_scorer(model, shown), validation, known)[0]).mrr

    fit(model, batches(training, settings.batch, random), loss, merit)
    return model


def shown_edges(facts: Facts, split: np.ndarray, settings: EmbeddingSettings) -> Facts:
    """What message passing may use when the model is scored."""
    return facts if settings.leak == "edges" else facts.with_edges(split == TRAIN)


@torch.no_grad()
def embedding_scorer(model: Embedding, shown: Facts) -> Scorer:
    nodes = model.encode(shown)
    return torch.no_grad()(lambda *asking: model.score(nodes, shown, *asking).numpy())


def edge_losses(model: Embedding, visible: Facts, asked: Facts, known: Facts) -> Tensor:
    """(2E,) in no order: the cross-entropy of each asked edge against its rivals, in both directions."""
    nodes = model.encode(visible)
    losses = [nodes[:0, 0]]
    for queries in queries_for(asked, known):
        scores = model.score(nodes, visible, *queries.asking)
        answers = torch.tensor(queries.rows), torch.tensor(queries.columns)
        false = queries.rivals & ~doubtful_rivals(queries, known, model.settings.usual_share)
        # The log of the rivals' summed exponentials. `logsumexp` gives the same, ten times slower where most underflow.
        rivals = NEVER - scores.masked_fill(torch.tensor(~false), NEVER).log_softmax(1)[answers]
        losses.append(functional.softplus(rivals - scores[answers]))
    return torch.cat(losses)


def batches(facts: Facts, crashes: int, random: np.random.Generator) -> Iterator[Facts]:
    """Endless small graphs, each of all the codes and some whole crashes, which meet only through codes."""
    group_count, groups = connected_components(facts.links(to_records=True), directed=False)
    count = max(round(np.count_nonzero(facts.types == RECORD_TYPES.index("CRASH")) / crashes), 1)
    owners = np.where(facts.is_record[facts.heads], facts.heads, facts.tails)
    while True:
        batch_of = np.where(facts.is_record, random.permutation(group_count)[groups] % count, count)
        nodes, edges = (_places_by_value(batch, count + 1) for batch in (batch_of, batch_of[owners]))
        for batch in range(count):
            yield facts.part(np.append(nodes[batch], nodes[count]), np.append(edges[batch], edges[count]))


def _places_by_value(values: np.ndarray, count: int) -> list[np.ndarray]:
    return np.split(np.argsort(values, kind="stable"), np.bincount(values, minlength=count).cumsum()[:-1])


def fit(model: Embedding, graphs: Iterator[Facts], loss: Callable[[Facts], Tensor], merit: Callable[[], float]) -> None:
    """Leaves the model as it was when its merit, on validation data, was highest."""
    settings = model.settings
    optimisers = _optimisers(model)
    best, best_state = -np.inf, model.state_dict()
    with tqdm(islice(graphs, settings.steps), "training", settings.steps, unit="step", mininterval=2) as progress:
        for step, batch in enumerate(progress):
            done = (step + 0.5) / settings.steps
            model.zero_grad()
            loss(batch).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = settings.learning_rate * min(done / 0.03, 1, (1 - done) / 0.7)
                optimiser.step()
            if (step + 1) * VALIDATIONS % settings.steps < VALIDATIONS:
                progress.set_postfix(validation=(latest := merit()))
                if latest > best:
                    best, best_state = latest, copy.deepcopy(model.state_dict())
    model.load_state_dict(best_state)


def _optimisers(model: Embedding) -> list[torch.optim.Optimizer]:
    """Muon for the dense layers, which AdamW trains much more slowly, and AdamW for the tables and biases."""
    dense = [layer.weight for layer in model.modules() if isinstance(layer, torch.nn.Linear)]
    dense.append(model.transformer.self_attn.in_proj_weight)
    rest = [parameter for parameter in model.parameters() if id(parameter) not in map(id, dense)]
    decay = model.settings.weight_decay
    return [
        torch.optim.Muon(dense, weight_decay=decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=decay, fused=True),
    ]
