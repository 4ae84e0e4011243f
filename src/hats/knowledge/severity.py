"""How badly were people hurt in a year that was not trained on? From pre-crash facts alone, by three methods."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from hats.knowledge.contract import load_contract
from hats.knowledge.embedding import Embedding
from hats.knowledge.evidence import SERIOUS
from hats.knowledge.facts import Facts, Vocabulary
from hats.knowledge.graph import CrashGraph
from hats.knowledge.ranking import Figures
from hats.knowledge.settings import EmbeddingSettings
from hats.knowledge.training import batches, fit
from hats.scene.errors import InputError

OUTCOME, LEVELS = "MostSevereInjuryInCrash", 7
SETTINGS = EmbeddingSettings(
    hops=2, dimension=32, steps=600, batch=512, learning_rate=0.005, weight_decay=1.0, hidden_share=0.1
)


@dataclass(frozen=True)
class SeverityScore:
    method: str
    crashes: int
    serious_crashes: int
    log_loss: float  # over the seven levels
    mrr: float  # per cent, as are the rest
    hits_at_1: float
    auroc: float  # of a serious injury or worse
    weighted_auroc: float  # the same, weighted by case


def pre_crash_view(graph: CrashGraph) -> CrashGraph:
    """The same nodes, with only what was so before the impact, and each crash's injury level where it is known."""
    contract, nodes, edges = load_contract(), graph.nodes.copy(), graph.edges
    nodes["manner"], nodes["events"] = "", np.nan
    parked = (nodes.type == "VEHICLE") & ~nodes.index.isin(graph.pairs("CrashCategory")["head"])  # known for being hit
    graded = (edges.relation == OUTCOME) & nodes.severity.notna().to_numpy()[edges["tail"]]
    of_parked = parked.to_numpy()[edges[["head", "tail"]]].any(axis=1)
    return CrashGraph(
        nodes, edges[(edges.relation.isin(contract.pre_crash) | graded) & ~of_parked].reset_index(drop=True)
    )


def score_unseen_year(graph: CrashGraph, year: int, settings: EmbeddingSettings = SETTINGS) -> list[SeverityScore]:
    """Earlier years train; the last of them only says when to stop."""
    earlier = [each for each in graph.years if each < year]
    if year not in graph.years or len(earlier) < 2:
        raise InputError(
            f"the graph must hold {year} and two earlier years, but has {', '.join(map(str, graph.years))}"
        )
    view = pre_crash_view(graph)
    levels = view.pairs(OUTCOME).set_index("head")["tail"].map(view.nodes.severity).astype(int)
    years = view.nodes.year[levels.index]
    training, validation, test = levels[years < earlier[-1]], levels[years == earlier[-1]], levels[years == year]
    if any((part >= SERIOUS).nunique() < 2 for part in (training, validation, test)):
        raise InputError("each year needs crashes both with and without a serious injury")
    counts = np.bincount(levels[years < year], minlength=LEVELS) + 1
    chances = {
        "frequency count": np.tile(counts / counts.sum(), (len(test), 1)),
        "gradient boosting": _by_boosting(view, training, validation, test.index),
        "ours": _by_embedding(view, training, validation, test.index, settings),
    }
    return [_score(method, each, test.to_numpy(), view.nodes.weight[test.index]) for method, each in chances.items()]


def describe(scores: list[SeverityScore]) -> str:
    lines = [
        f"{scores[0].crashes} crashes of known injury level, {scores[0].serious_crashes} of them serious or worse",
        f"{'':<20}{'log loss':>9}{'MRR':>7}{'H@1':>7}{'AUROC, serious':>16}{'weighted':>10}",
    ]
    rows = (
        f"{s.method:<20}{s.log_loss:9.3f}{s.mrr:7.1f}{s.hits_at_1:7.1f}{s.auroc:16.1f}{s.weighted_auroc:10.1f}"
        for s in scores
    )
    return "\n".join([*lines, *rows])


def _by_embedding(
    view: CrashGraph, training: pd.Series, validation: pd.Series, test: pd.Index, settings: EmbeddingSettings
) -> np.ndarray:
    torch.manual_seed(settings.seed)
    random, model = np.random.default_rng(settings.seed), Embedding(Vocabulary.of(view), settings)
    facts = Facts.of(view, model.vocabulary)
    outcome_kind = facts.kinds[facts.of_relation(OUTCOME)][0]
    level_nodes = view.nodes[(view.nodes.type == "CAIS") & view.nodes.severity.notna()]

    def graph_of(crashes: pd.Index) -> Facts:
        vehicles = view.pairs("VehicleInvolved").query("head in @crashes")["tail"]
        nodes = np.concatenate([crashes, vehicles, np.flatnonzero(~facts.is_record)])
        return facts.part(nodes, np.isin(facts.heads, nodes) & np.isin(facts.tails, nodes))

    def scores(part: Facts, dropped: float = 0.0) -> tuple[Tensor, Tensor]:
        """(crashes, LEVELS) for the part's crashes in their order, and their true levels. No outcome is shown."""
        asked = part.of_relation(OUTCOME)
        shown = part.with_edges(~asked & (random.random(len(asked)) >= dropped))
        candidates = np.flatnonzero(np.isin(part.identities, facts.identities[level_nodes.index]))
        heads, levels = part.heads[asked], torch.tensor(level_nodes.severity.to_numpy(int))
        found = model.score(model.encode(shown), shown, heads, np.full(len(heads), outcome_kind), candidates)
        truth = levels[np.searchsorted(candidates, part.tails[asked])]
        return torch.full((len(heads), LEVELS), -30.0).index_copy(1, levels, found), truth

    held_back = graph_of(validation.index)
    fit(
        model,
        batches(graph_of(training.index), settings.batch, random),
        loss=lambda batch: functional.cross_entropy(*scores(batch, settings.hidden_share)),
        merit=torch.no_grad()(lambda: -functional.cross_entropy(*scores(held_back)).item()),
    )
    with torch.no_grad():
        return scores(graph_of(test))[0].softmax(1).numpy()


def _by_boosting(view: CrashGraph, training: pd.Series, validation: pd.Series, test: pd.Index) -> np.ndarray:
    """On the same facts: how often the crash and its vehicles have each code, and the crash's numbers."""
    facts = Facts.of(view, Vocabulary.of(view))
    facts = facts.with_edges(~facts.of_relation(OUTCOME))
    own = facts.links(to_records=False).astype(np.float32)
    codes = sparse.csr_matrix(own + facts.links(to_records=True) @ own)[:, np.unique(own.indices)]

    def features(crashes: pd.Index) -> np.ndarray:
        return np.hstack([codes[crashes].toarray(), facts.numbers[crashes]])

    trees = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_iter=200,
        max_leaf_nodes=8,
        min_samples_leaf=40,
        l2_regularization=20,
        early_stopping=False,
    ).fit(features(training.index), training)
    stages = np.full((trees.n_iter_, len(validation) + len(test), LEVELS), 1e-6, np.float32)
    stages[:, :, trees.classes_] = list(trees.staged_predict_proba(features(validation.index.append(test))))
    best = np.argmin([_log_loss(stage[: len(validation)], validation.to_numpy()) for stage in stages])
    return stages[best, len(validation) :]


def _log_loss(chances: np.ndarray, levels: np.ndarray) -> float:
    return float(-np.log(chances[np.arange(len(levels)), levels]).mean())


def _score(method: str, chances: np.ndarray, levels: np.ndarray, weights: pd.Series) -> SeverityScore:
    figures = Figures.of(pd.DataFrame(-chances).rank(axis=1).to_numpy()[np.arange(len(levels)), levels])
    serious, risk = levels >= SERIOUS, chances[:, SERIOUS:].sum(axis=1)
    aurocs = [100 * float(roc_auc_score(serious, risk, sample_weight=each)) for each in (None, weights)]
    counts = len(levels), int(serious.sum())
    return SeverityScore(method, *counts, _log_loss(chances, levels), figures.mrr, figures.hits_at_1, *aurocs)
