import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from knowledge.made_up import many_crashes, six_crashes

from hats.knowledge import queries, training
from hats.knowledge.building import build_graph
from hats.knowledge.doubt import doubtful_rivals
from hats.knowledge.embedding import Embedding, Routes
from hats.knowledge.evaluation import score_links
from hats.knowledge.facts import FARTHEST, TEST, TRAIN, Facts, Vocabulary, split_edges
from hats.knowledge.priors import SHIPPED_PRIORS, load_priors
from hats.knowledge.ranking import Figures, frequency_scorer, rank
from hats.knowledge.settings import EmbeddingSettings
from hats.knowledge.severity import pre_crash_view, score_unseen_year
from hats.knowledge.tables import read_tables
from hats.knowledge.trained import load_model, save_model
from hats.knowledge.training import batches, edge_losses, embedding_scorer, shown_edges, train_embedding
from hats.scene.classes import ENTITY_CLASSES, MECHANISMS
from hats.scene.errors import InputError

SMALL = EmbeddingSettings(hops=2, dimension=16, steps=100, batch=50, learning_rate=0.03)


@pytest.fixture(scope="module")
def model(learnable):
    return train_embedding(learnable, SMALL)


@pytest.fixture(scope="module")
def facts(learnable):
    return Facts.of(learnable, Vocabulary.of(learnable))


@pytest.fixture(scope="module")
def split(facts):
    return split_edges(len(facts.heads), SMALL.seed)


def test_the_split_is_eight_to_one_to_one_and_follows_its_seed():
    assert np.bincount(split_edges(1000, 0)).tolist() == [800, 100, 100]
    assert np.array_equal(split_edges(1000, 0), split_edges(1000, 0))
    assert not np.array_equal(split_edges(1000, 0), split_edges(1000, 1))


def test_it_learns_what_follows_from_other_edges_and_not_what_is_chance(model, learnable):
    ours, count = score_links(model, learnable).as_dict()
    assert ours["object"]["mrr"] > count["object"]["mrr"] + 15
    assert ours["relations"]["VehicleInvolved"]["object"]["hits_at_1"] > 70
    assert ours["relations"]["RoadwayAlignment"]["object"]["hits_at_1"] > 80
    assert ours["relations"]["InstanceOf"]["object"]["hits_at_1"] < 40


def test_no_held_out_answer_changes_a_weight_or_a_vector(learnable, facts, split):
    """Gives every test edge to a class another class, in the edge and in the literal that repeats it."""
    edges, nodes = learnable.edges.copy(), learnable.nodes.copy()
    changed = edges.index[facts.of_relation("InstanceOf") & (split == TEST)]
    edges.loc[changed, "tail"] = np.roll(edges.loc[changed, "tail"], 1)
    nodes.loc[edges.loc[changed, "head"], "vehicle_class"] = nodes.code[edges.loc[changed, "tail"]].to_numpy()

    def vectors(graph, settings):
        model = train_embedding(graph, settings)
        return model.encode(shown_edges(Facts.of(graph, model.vocabulary), split, settings))

    for leak in ("none", "literals"):
        settings = replace(SMALL, steps=1, leak=leak)
        same = torch.equal(
            vectors(learnable, settings), vectors(replace(learnable, edges=edges, nodes=nodes), settings)
        )
        assert same == (leak == "none")


@torch.no_grad()
def test_message_passing_is_equations_12_to_15_edge_by_edge(model, facts):
    part = next(batches(facts, 8, np.random.default_rng(0)))
    layer, nodes = model.layers[0], torch.randn(len(part.types), SMALL.dimension)
    qualifiers, total = torch.randn(len(part.kind_relations), SMALL.dimension), nodes.clone()
    for head, kind, tail in zip(*part.both_ways, strict=True):
        if part.is_record[tail] or not part.is_record[head]:
            relation, (gamma, beta) = part.kind_relations[kind], layer.film(qualifiers[kind]).chunk(2)
            total[tail] += (1 + gamma) * (nodes[head] @ layer.weights[relation] + layer.biases[relation]) + beta
    expected = layer.norm(total) + layer.mix(layer.norm(total))
    torch.testing.assert_close(layer(nodes, qualifiers, Routes.of(part)), expected, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_the_scorers_short_cut_equals_the_whole_transformer(model):
    heads, relations, kinds = torch.randn(9, SMALL.dimension), torch.randn(3, SMALL.dimension), torch.arange(9) % 3
    whole = model.transformer(torch.stack([heads, relations[kinds]], dim=1))[:, 1]
    torch.testing.assert_close(model.transform(heads, relations, kinds), whole, atol=1e-4, rtol=1e-4)


def test_ties_say_how_near_a_record_is_and_who_has_a_code(learnable, facts):
    row = {name: number for number, name in enumerate(learnable.nodes.id)}
    ties = facts.ties[row["OCCUPANT:2021-1-1-1"]].toarray()[0]
    records = ["OCCUPANT:2021-1-1-1", "VEHICLE:2021-1-1", "VEHICLE:2021-1-2", "VEHICLE:2021-2-1"]
    assert ties[[row[name] for name in records]].tolist() == [FARTHEST + 1, FARTHEST, FARTHEST - 1, 0]
    assert ties[[row["MANCOLL:2"], row["SURFTYPE:2"], row["CRITCAT:2"]]].tolist() == [0b0010, 0b0100, 0b0110]


@pytest.mark.parametrize("max_scores", [queries.MAX_SCORES, 2000])
def test_ranks_are_those_of_a_plain_filtered_count(facts, split, monkeypatch, max_scores):
    monkeypatch.setattr(queries, "MAX_SCORES", max_scores)
    scorer, asked = (
        frequency_scorer(facts.with_edges(split == TRAIN)),
        facts.with_edges(np.flatnonzero(split == TEST)[::5]),
    )
    heads, kinds, tails = facts.both_ways
    expected = []
    for head, kind, tail in zip(*asked.both_ways, strict=True):
        alike = facts.kind_relations[kinds] == facts.kind_relations[kind]
        rivals = np.setdiff1d(
            np.flatnonzero(np.isin(facts.types, facts.types[tails[alike]])), tails[alike & (heads == head)]
        )
        true, *others = scorer(np.array([head]), np.array([kind]), np.append(tail, rivals))[0]
        expected.append(1 + np.sum(others > true) + np.sum(others == true) / 2)
    assert rank(scorer, asked, facts).ravel().tolist() == expected


@pytest.mark.parametrize("score", [0.0, np.nan])
def test_a_scorer_that_says_nothing_wins_nothing(facts, split, score):
    asked = facts.with_edges(facts.of_relation("HasOccupant") & (split == TEST))
    ranks = rank(lambda heads, _, candidates: np.full((len(heads), len(candidates)), score), asked, facts)
    assert Figures.of(ranks).hits_at_10 == 0


def test_an_epoch_has_each_records_edges_once_and_splits_no_crash(facts):
    graphs = batches(facts, 50, np.random.default_rng(0))
    epoch = [next(graphs) for _ in range(3)]
    assert sum(part.of_relation("HasOccupant").sum() for part in epoch) == 300
    for part in epoch:
        assert part.of_relation("HasOccupant").sum() == 2 * part.of_relation("CollisionManner").sum()
        assert part.of_relation("CorrespondsToClass").sum() == facts.of_relation("CorrespondsToClass").sum()


def test_every_part_of_the_model_gets_a_gradient(learnable, facts, split):
    model = Embedding(Vocabulary.of(learnable), SMALL)
    edge_losses(model, facts.with_edges(split == TRAIN), facts.with_edges(split == TEST), facts).mean().backward()
    assert [name for name, weights in model.named_parameters() if not weights.grad.any()] == []


def test_a_saved_model_scores_the_same_and_only_on_its_own_graph(model, learnable, facts, tmp_path):
    save_model(model, learnable, tmp_path)
    asking = facts.heads[:5], facts.kinds[:5], np.arange(len(facts.types))
    assert np.array_equal(
        *(embedding_scorer(each, facts)(*asking) for each in (model, load_model(tmp_path, learnable)))
    )
    with pytest.raises(InputError, match="another graph"):
        load_model(tmp_path, replace(learnable, edges=learnable.edges[::-1]))


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.999])
def test_files_that_are_cut_short_are_refused(model, learnable, tmp_path, kept):
    save_model(model, learnable, tmp_path)
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(InputError, match="not a whole model"):
        load_model(tmp_path, learnable)
    with pytest.raises(InputError, match="not a whole file of priors"):
        load_priors(tmp_path / "priors.npz")


def test_the_commands_train_and_score_and_priors_hold_no_unknown_code(six, tmp_path, hats):
    graph, out = tmp_path / "graph", tmp_path / "model"
    hats("kg", "build", six, "--out", graph)
    status, text, _ = hats("train", "knowledge", graph, "--out", out, "--steps", 2, "--hops", 1, "--dimension", 16)
    assert status == 0 and "ours, 1 hop" in text
    lines = hats("eval", "knowledge", graph, "--model", out, "--json")[1].splitlines()
    assert [json.loads(line)["method"] for line in lines] == ["ours, 1 hop", "frequency count"]
    assert load_priors(out / "priors.npz").severity_groups["CAIS"].shape == (3, 16)  # 0, 1 and 3, but not 9 or 99
    assert "exists" in hats("train", "knowledge", graph, "--out", out)[2]
    assert "two earlier years" in hats("eval", "knowledge", graph, "--unseen-year", 2021)[2]
    assert "multiple of 8" in hats("train", "knowledge", graph, "--out", tmp_path / "new", "--dimension", 20)[2]


def test_interrupted_training_leaves_nothing(six, tmp_path, hats, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    hats("kg", "build", six, "--out", tmp_path / "graph")
    monkeypatch.setattr(training, "edge_losses", interrupt)
    assert hats("train", "knowledge", tmp_path / "graph", "--out", tmp_path / "runs" / "model")[0] == 130
    assert list((tmp_path / "runs").iterdir()) == []


def test_the_pre_crash_view_has_no_outcome_but_the_one_that_is_asked(learnable):
    view = pre_crash_view(learnable)
    touched = set(view.nodes.type[view.edges[["head", "tail"]].to_numpy().ravel()])
    assert touched & {"CAIS", "VAIS", "MAIS", "DAMSEV", "DAMPLANE", "MANCOLL", "CRASHCONF", "OCCUPANT"} == {"CAIS"}
    assert view.nodes.events.isna().all() and (view.nodes.manner == "").all()


@pytest.mark.parametrize("curves_still_injure", [True, False])
def test_an_unseen_years_injuries_are_predicted_from_the_road_and_never_read_off(tmp_path, curves_still_injure):
    for year in (2021, 2022):
        many_crashes(year).write(tmp_path / str(year))
    swap = {} if curves_still_injure else {"GV": lambda rows: rows.assign(ALIGNMENT=3 - rows.ALIGNMENT)}
    many_crashes(2023).write(tmp_path / "2023", **swap)
    scores = score_unseen_year(build_graph(read_tables([tmp_path])), 2023, replace(SMALL, steps=32))
    expected = 100 * curves_still_injure
    assert [score.auroc for score in scores] == pytest.approx([50, expected, expected], abs=5)


def test_the_shipped_priors_tell_their_classes_and_mechanisms_apart():
    priors = load_priors()
    sizes = {"CAIS": 7, "VAIS": 7, "MAIS": 7, "DAMSEV": 3, "CONSEQ": 7, "TREATMENT": 9, "ROLLINITYP": 10}
    assert {group: len(vectors) for group, vectors in priors.severity_groups.items()} == sizes
    assert (len(priors.classes), len(priors.mechanisms)) == (len(ENTITY_CLASSES), len(MECHANISMS))
    cosines = priors.mechanisms @ priors.mechanisms.T / priors.mechanisms.shape[1]
    assert np.diag(cosines) == pytest.approx(1, abs=1e-4)
    assert np.triu(cosines, 1).max() < 0.9
    assert SHIPPED_PRIORS.stat().st_size < 100_000


def test_an_occupant_whose_vehicle_was_held_out_is_not_taught_as_a_false_answer(facts, split):
    training = facts.with_edges(split == TRAIN)
    orphans = facts.tails[facts.of_relation("HasOccupant") & (split != TRAIN)]
    blocks = queries.queries_for(training.with_edges(training.of_relation("HasOccupant")), training)
    block = next(each for each in blocks if orphans[0] in each.candidates)
    assert set(block.candidates[doubtful_rivals(block, training, SMALL.usual_share).all(axis=0)]) == set(orphans)
    assert not doubtful_rivals(block, training, usual=1.0).any()


def test_an_event_that_a_vehicle_reported_is_not_taught_as_one_that_did_not_lead_to_its_crash(tmp_path):
    graph = build_graph(read_tables([six_crashes().write(tmp_path)]))
    facts, led = (
        Facts.of(graph, Vocabulary.of(graph)),
        graph.triples().query("relation == 'LeadTo' and head == 'CRITEVENT:10'"),
    )
    training = facts.with_edges(graph.edges.index.difference(led.index[:1]))  # crash 1 keeps its other event
    block = next(
        each for each in queries.queries_for(facts.with_edges(led.index[1:]), training) if len(each.heads) == 1
    )
    false = block.rivals & ~doubtful_rivals(block, training, SMALL.usual_share)
    assert graph.nodes.id[block.candidates[false[0]]].tolist() == ["CRASH:2021-5", "CRASH:2021-6"]
