import json

import numpy as np
import pytest
from qxg.made_up import built, drive, steady, write_csv

from hats.cli.main import main
from hats.qxg.graph import QxgGraph
from hats.scene.errors import InputError

VISITOR = {
    "v": ("pedestrian", lambda t: None if 3 < t < 5 else (40, -3, 0)),
    "gone": ("car", lambda t: t < 1 and (9, 9, 0)),
}


def graph_of(window, rate=2, seconds=6):
    graph = QxgGraph(window)
    for frame in built(drive(steady(0, 0, 10), VISITOR, rate=rate, seconds=seconds)):
        graph.add(frame)
    return graph


def test_a_chain_covers_the_window_and_skips_an_absence():
    chain = graph_of(4).chain("ego", "v")
    assert [stamp / 1e9 for stamp, _ in chain] == [2, 2.5, 3, 5, 5.5, 6]
    assert [relations["star"] for _, relations in chain] == ["front"] * 3 + ["rear"] * 3
    assert graph_of(4).chain("ego", "gone") == []


def test_very_fast_input_does_not_grow_the_window():
    assert len(graph_of(0.5, rate=1000, seconds=1).frames) <= 52


def test_an_earlier_stamp_empties_the_window_and_a_repeated_one_replaces_its_frame():
    graph = graph_of(4)
    graph.add(graph.frames[-1])
    assert len(graph.frames) == 9
    graph.add(graph.frames[0])
    assert len(graph.frames) == 1


def test_networkx_gets_every_object_and_both_orders_of_each_pair():
    graph = graph_of(60)
    exported = graph.to_networkx()
    assert dict(exported.nodes(data="class")) == {"ego": "car", "v": "pedestrian", "gone": "car"}
    assert exported.number_of_edges() == 6
    assert exported.edges["v", "ego"]["chain"] == graph.chain("v", "ego")


def test_a_saved_graph_loads_the_same_and_is_not_overwritten(tmp_path):
    graph, path = graph_of(60), tmp_path / "graph.npz"
    graph.save(path)
    loaded = QxgGraph.load(path)
    assert loaded.chain("ego", "v") == graph.chain("ego", "v")
    assert np.array_equal(loaded.frames[-1].velocities, graph.frames[-1].velocities)
    with pytest.raises(InputError, match="exists"):
        graph.save(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="is not a graph"):
        QxgGraph.load(path)


def test_hats_qxg_writes_a_line_a_frame_with_both_orders_of_each_pair(tmp_path, capsys):
    others = {"a\\b": ("car", lambda t: t > 0 and (20, 0, 0))}
    assert main(["qxg", write_csv(tmp_path / "d.csv", drive(steady(0, 0, 8), others, 1, 2)), "--json"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == {"t": 0, "edges": []}
    assert lines[2]["edges"] == [
        {"a": "ego", "b": "a\\b", "qdc": "close", "ra": "after,equals", "qtc": "towards,neither", "star": "front"},
        {"a": "a\\b", "b": "ego", "qdc": "close", "ra": "before,equals", "qtc": "neither,towards", "star": "rear"},
    ]


def test_hats_qxg_takes_calculi_and_thresholds_from_yaml(tmp_path, capsys):
    (tmp_path / "p.yaml").write_text("calculi: [qdc]\nqdc_distances: [1, 2, 3]\n")
    assert main(["qxg", "crossing", "--pair", "ego", "8", "--params", str(tmp_path / "p.yaml")]) == 0
    assert capsys.readouterr().out.split()[2:] == ["ego", "→", "8", "qdc=very_far"]


def test_hats_qxg_saves_a_window_and_names_a_pair_that_never_meets(tmp_path, capsys):
    assert main(["qxg", "child", "--out", str(tmp_path / "g.npz"), "--window", "1"]) == 0
    assert len(QxgGraph.load(tmp_path / "g.npz").frames) == 11
    assert main(["qxg", "child", "--pair", "ego", "nobody"]) == 1
    assert "has both 'ego' and 'nobody'" in capsys.readouterr().err
