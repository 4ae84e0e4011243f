import json
import subprocess
import sys

import pandas as pd
import pytest

from hats.knowledge.evidence import WORDING, EvidenceTable, evidence_for
from hats.scene.classes import ENTITY_CLASSES, MECHANISMS, TRACK_CLASSES


@pytest.fixture
def query(six, tmp_path, hats):
    hats("kg", "build", six, "--out", tmp_path / "graph")
    return lambda *words: json.loads(hats("kg", "query", "--graph", tmp_path / "graph", "--json", *words)[1])


def test_shares_are_weighted_by_case_and_leave_unknown_levels_out(query):
    answer = query("--mechanism", "head_on")
    assert (answer["crashes"], answer["known"], answer["serious"]) == (4, 2, 0.25)
    assert answer["shares"] == [0.75, 0, 0, 0.25, 0, 0, 0]
    assert answer["injured_level_unknown"] == answer["unknown"] == 0.098
    assert answer["serious_error"] == pytest.approx(0.25 * 0.75 * 2**0.5, abs=1e-5)
    assert "rely on no share" in answer["warnings"][0]


def test_a_class_and_a_light_narrow_the_sample_however_they_are_spelt(query):
    assert query("--mechanism", "Head-On", "--class", "TRUCK", "--light", "dark")["serious"] == 1
    assert query("--mechanism", "head_on", "--light", "daylight")["crashes"] == 3
    assert query("--mechanism", "fixed_object_near_edge")["crashes"] == 1  # which hit its tree twice


def test_a_kind_with_no_crashes_has_no_share_rather_than_a_safe_one(query):
    answer = query("--mechanism", "head_on", "--class", "traffic light")
    assert (answer["crashes"], answer["shares"], answer["serious"]) == (0, [], None)


def test_a_query_about_pedestrians_says_whose_injuries_it_counts(hats):
    status, text, _ = hats("kg", "query", "--class", "pedestrian")
    assert status == 0 and "car's occupants" in text and "few pedestrian" in " ".join(text.split())


def test_a_class_that_no_crash_is_recorded_with_is_refused(hats):
    assert hats("kg", "query", "--class", "sky")[::2] == (
        1,
        "hats kg query: CISS does not record sky as a part of a crash\n",
    )


@pytest.mark.parametrize(
    "content", ["", "[]", "{}", '{"format_version": 2}', '{"format_version": 1, "rows": {"a": 1}}']
)
def test_a_damaged_evidence_table_is_named(tmp_path, hats, content):
    (tmp_path / "evidence.json").write_text(content)
    status, _, errors = hats("kg", "query", "--graph", tmp_path)
    assert status == 1 and "evidence.json is not a whole evidence table" in errors


def test_every_hazard_gets_a_line_and_none_quotes_an_occupants_risk_for_a_pedestrian():
    assert set(WORDING) == set(MECHANISMS)
    for mechanism in MECHANISMS:
        for label in (None, *ENTITY_CLASSES, *TRACK_CLASSES):
            unprotected = label in ("person", "pedestrian", "rider", "bicycle", "motorcycle")
            assert ("% had a serious injury" in evidence_for(mechanism, label)) != unprotected


def test_a_class_narrows_the_evidence_only_where_its_sample_is_large_enough():
    assert "involving a truck" in evidence_for("head_on", "trailer")
    assert evidence_for("head_on", "bus") == evidence_for("head_on")


def test_the_nodes_get_evidence_and_priors_without_a_heavy_library():
    program = (
        "import sys; from hats.knowledge import evidence, priors;"
        "evidence.evidence_for('control'); priors.load_priors();"
        "print({'torch', 'pandas', 'pyarrow', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_the_shipped_evidence_is_what_the_real_tables_say(data):
    files = [data("ciss") / str(year) / "CRASH.csv" for year in range(2017, 2024)]
    crashes = pd.concat(pd.read_csv(file, encoding="cp1252", usecols=["MANCOLL", "CAIS", "CASEWGT"]) for file in files)
    known = crashes.query("MANCOLL == 2 and CAIS <= 6")
    share = known.CASEWGT[known.CAIS >= 3].sum() / known.CASEWGT.sum()
    assert EvidenceTable.load().years == list(range(2017, 2024))
    assert f"{share:.1%} had a serious injury (US, 2017-2023, n={len(known)})" in evidence_for("head_on")
