import json
from dataclasses import replace

import networkx
import pandas as pd
import pytest
from knowledge.made_up import six_crashes

from hats.knowledge.building import BRIDGE_NAMES, build_graph
from hats.knowledge.checks import check_graph, check_tables
from hats.knowledge.contract import load_contract
from hats.knowledge.graph import CrashGraph
from hats.knowledge.tables import read_tables
from hats.scene.errors import InputError


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return read_tables([six_crashes().write(tmp_path_factory.mktemp("six"))])


@pytest.fixture(scope="module")
def web(tables):
    return build_graph(tables).to_networkx()


def tails(web, head, relation):
    return {tail for _, tail, key in web.out_edges(head, keys=True) if key == relation}


def test_the_contract_bridges_every_class_and_mechanism_from_labelled_codes():
    contract = load_contract()
    expected = {(kind, name) for kind, names in BRIDGE_NAMES.items() for name in names}
    assert {(bridge.type, bridge.name) for bridge in contract.bridges} == expected
    assert all(bridge.code in contract.codes[bridge.code_type].known for bridge in contract.bridges)


def test_codes_are_decoded_and_records_keep_their_literals(web):
    assert web.nodes["OBJCONT:76"]["label"] == "Animal"
    assert web.nodes["CRASH:2021-1"].items() >= {"hour": 17.5, "weight": 100.5, "vehicles": 2, "manner": "2"}.items()
    assert "hour" not in web.nodes["CRASH:2021-3"]


def test_an_event_is_a_contact_an_entity_or_a_consequence(web):
    assert tails(web, "VEHICLE:2021-1-1", "ContactWith") == {"VEHICLE:2021-1-2"}
    assert tails(web, "VEHICLE:2021-5-1", "ContactWithEntity") == {"OBJCONT:42", "OBJCONT:76"}
    assert tails(web, "VEHICLE:2021-5-1", "GeneralConsequence") == {"CONSEQ:31"}


def test_unknown_weather_gets_no_edge(web):
    assert tails(web, "CRASH:2021-4", "WeatherCondition") == set()


def test_the_vehicle_that_crossed_the_line_is_implicated_by_both_reports_and_its_victim_by_none(web):
    own, victims = (web.edges["VEHICLE:2021-1-1", f"CRITEVENT:{code}", "ImplicatedBy"] for code in (10, 62))
    assert (own["source"], own["role"], own["witness"]) == ("actor", "event", "1")
    assert (victims["source"], victims["witness"]) == ("victim", "2")
    assert tails(web, "VEHICLE:2021-1-2", "ImplicatedBy") == set()


def test_the_deer_is_implicated_and_not_the_tree_that_was_hit_first(web):
    assert tails(web, "OBJCONT:76", "ImplicatedBy") == {"CRITEVENT:87", "CRITCAT:6"}
    assert tails(web, "OBJCONT:42", "ImplicatedBy") == set()


def test_a_pedestrian_bridges_to_person_and_to_crossing(web):
    assert tails(web, "OBJCONT:72", "CorrespondsToClass") == {"CITYSCAPES:person"}
    assert tails(web, "OBJCONT:72", "CorrespondsToMechanism") == {"MECHANISM:cross_traffic_conflict"}


def test_unknown_and_strange_codes_are_never_severities(tmp_path, hats):
    six_crashes().write(tmp_path / "in", CRASH=lambda rows: rows.assign(CAIS=rows.CAIS.replace(1, 7)))
    _, _, errors = hats("kg", "build", tmp_path / "in", "--out", tmp_path / "graph")
    nodes = CrashGraph.load(tmp_path / "graph").nodes.query("type == 'CAIS'")
    assert nodes.code.tolist() == ["0", "3", "7", "9", "99"]
    assert nodes.severity.dropna().tolist() == [0, 3]
    assert "CAIS:7" in errors


@pytest.mark.parametrize("relation", ["LightCondition", "HasOccupant", "ContactWith"])
def test_the_check_finds_a_miswired_edge(tables, relation):
    graph = build_graph(tables)
    check_graph(graph, tables)
    edges, rows = graph.edges.copy(), graph.pairs(relation).index
    edges.loc[rows[0], "tail"] = edges.loc[rows[-1], "tail"]
    with pytest.raises(InputError, match=relation):
        check_graph(replace(graph, edges=edges), tables)


def test_a_saved_graph_loads_unchanged(tables, tmp_path):
    (graph := build_graph(tables)).save(tmp_path)
    loaded = CrashGraph.load(tmp_path)
    assert networkx.utils.graphs_equal(loaded.to_networkx(), graph.to_networkx())
    assert loaded.fingerprint() == graph.fingerprint()
    assert pd.read_csv(tmp_path / "edges.csv").columns[:3].tolist() == [":START_ID", ":TYPE", ":END_ID"]


@pytest.mark.parametrize("name", ["nodes.csv", "edges.csv", "graph.json"])
@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_a_graph_that_is_cut_short_is_refused(tables, tmp_path, name, kept):
    build_graph(tables).save(tmp_path)
    lines = (tmp_path / name).read_bytes().splitlines(keepends=True)
    (tmp_path / name).write_bytes(b"".join(lines[: int(kept * len(lines))]))
    with pytest.raises(InputError, match="not a whole crash graph"):
        CrashGraph.load(tmp_path)


def test_building_again_changes_nothing_but_another_graph_needs_overwrite(six, tmp_path, hats):
    out = tmp_path / "graph"
    first = hats("kg", "build", six, "--out", out, "--json")
    assert json.loads(first[1])["nodes"]["VEHICLE"] == 10
    assert hats("kg", "build", six, "--out", out, "--json") == first

    (out / "notes.txt").write_text("mine")
    other = six_crashes(2022).write(tmp_path / "2022")
    status, _, errors = hats("kg", "build", other, "--out", out)
    assert (status, CrashGraph.load(out).years) == (1, [2021]) and "--overwrite" in errors
    assert hats("kg", "build", other, "--out", out, "--overwrite")[0] == 0
    assert (CrashGraph.load(out).years, (out / "notes.txt").read_text()) == ([2022], "mine")


def test_a_year_without_occupants_builds_when_asked(six, tmp_path, hats):
    (six / "OCC.csv").unlink()
    assert "--without-occupants" in hats("kg", "build", six, "--out", tmp_path / "graph")[2]
    assert not (tmp_path / "graph").exists()
    counts = json.loads(hats("kg", "build", six, "--out", tmp_path / "graph", "--without-occupants", "--json")[1])
    assert counts["nodes"]["CRASH"] == 6 and "OCCUPANT" not in counts["nodes"]


TABLE_I = {
    "CRASH": 3331, "VEHICLE": 5935, "OCCUPANT": 6487, "LIGHTCOND": 6, "WEATHER": 12, "RELTOJUNCT": 5, "SURFCOND": 9,
    "SURFTYPE": 6, "ALIGNMENT": 4, "MANCOLL": 7, "CAIS": 9, "VEHCLASS": 29, "DAMPLANE": 9, "CRASHCAT": 6, "DAMSEV": 4,
    "VAIS": 10, "CONSEQ": 8, "PREMOVE": 20, "ROLLINITYP": 11, "TREATMENT": 10, "MAIS": 9, "OBJCONT": 35, "TRAFDEV": 9,
    "CRITCAT": 8, "CITYSCAPES": 19, "MECHANISM": 8,
    "LightCondition": 3324, "WeatherCondition": 3322, "RelationToJunction": 3340, "SurfaceCondition": 3326,
    "SurfaceType": 5764, "RoadwayAlignment": 5758, "CollisionManner": 3272, "MostSevereInjuryInCrash": 3331,
    "InstanceOf": 5935, "VehicleDamagePosition": 5862, "CrashCategory": 5765, "DamageSeverityLevel": 4513,
    "CrashConfiguration": 5765, "MostSevereInjuryInVehicle": 5935, "GeneralConsequence": 567,
    "PreCrashVehicleMovement": 5756, "RolloverInitiation": 5499, "TreatmentReceived": 5782, "MostSevereInjury": 6487,
    "VehicleInvolved": 5935, "EntityInvolved": 2476, "OccupantInvolved": 6487, "HasOccupant": 6487,
    "ContactWithEntity": 2517, "SignBestControlsTraffic": 5764,
}  # fmt: skip


def test_the_real_2021_graph_has_the_papers_count_of_each_type_that_the_tables_determine(data):
    check_tables(tables := read_tables([data("ciss") / "2021"]))
    check_graph(graph := build_graph(tables), tables)
    counts = graph.counts()
    assert {name: (counts["nodes"] | counts["edges"])[name] for name in TABLE_I} == TABLE_I
