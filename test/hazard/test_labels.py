import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from streets import camera, street

from hats.datasets.label_files import read_records
from hats.hazard import scoring
from hats.hazard.examples import UNKNOWN, truth_of
from hats.hazard.judgement import Judgement
from hats.hazard.labels import hazard_labels
from hats.panoptic.ground_truth import from_instance_ids
from hats.scene.errors import InputError

LEAD = {"class": "car", "u": 0.5, "v": 0.5, "mechanism": "rear_end", "side": "front", "severity": "imminent"}
RECORD = {"frame": "a_000000_000000", "split": "train", "entities": [LEAD]}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "hazards.jsonl"

    def read_text(text):
        path.write_text(text, errors="replace")
        return read_records(path, hazard_labels)

    return read_text


def test_the_shipped_labels_are_whole():
    frames = read_records(Path(__file__).parents[2] / "labels/hazards.jsonl", hazard_labels).values()
    assert [sum(len(labels) for split, labels in frames if split == s) for s in ("train", "val")] == [12320, 1263]


def test_labels_as_people_type_them_mean_the_same(read):
    typed = {"Class": "Car", "U": "0.5", "v": 0.5, "Mechanism": "Rear-End", "side": " FRONT", "severity": "Imminent"}
    text = "\ufeff\r\n" + json.dumps(RECORD | {"entities": [typed]}, indent=2) + "\r\n\r\n"
    assert read(text) == read(json.dumps(RECORD))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"u": 512}, "u is 512.0"),
        ({"side": "behind"}, "front, left, right"),
        ({"severity": None}, "severity is missing"),
    ],
)
def test_a_bad_label_is_named_with_its_line(read, change, complaint):
    with pytest.raises(InputError, match=f"line 2: .*{complaint}"):
        read(json.dumps(RECORD) + "\n" + json.dumps(RECORD | {"frame": "b", "entities": [LEAD | change]}))


@given(st.integers(0, 170), st.text(max_size=4))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, place, damage):
    text = json.dumps(RECORD)
    try:
        assert len(read(text[:place] + damage + text[place + 2 :])) == 1
    except InputError as error:
        assert "line" in str(error)


def test_hits_misses_false_alarms_and_crowds_are_counted_as_the_labels_guide_says(read):
    picture, coded = street(camera(), [("car", 10, 0), ("car", 14, 4), ("car", 14, -4)])
    coded[coded == 26002] = 26  # a crowd of cars
    ghost = LEAD | {"class": "person", "severity": "info"}
    ((_, labelling),) = read(json.dumps(RECORD | {"entities": [LEAD, ghost]})).values()
    masks = from_instance_ids(picture, coded)
    truth = truth_of(labelling, masks, masks, coded)
    lead, other, crowd = (masks.ids[coded == code][0] for code in (26000, 26001, 26))
    assert truth.entities.tolist() == [lead, 0]
    assert truth.targets[[lead, other, crowd], 0].tolist() == [1, 0, UNKNOWN]

    relevance, rows = np.zeros(len(truth.targets)), (len(truth.targets), 1)
    relevance[[lead, other, crowd]] = 0.7, 0.8, 0.9
    chances = np.eye(8)[3], [0.3, 0.6, 0.1], [0, 0.1, 0.6, 0.3]
    cases = [scoring.Case(truth, Judgement(relevance, *(np.tile(chance, rows) for chance in chances)))]
    assert scoring.headline(cases) == {
        "relevance F1": 50, "prominence F1": 50, "mechanism": 100, "side": 0, "severity": 0, "warned": 100,
    }  # fmt: skip
    assert [scoring.retrieval(cases, 1)[key] for key in ("R@1", "R@2")] == [0, 50]
    assert [scoring.prioritisation(cases)[key] for key in ("mAP@3", "MRR@3")] == [25, 50]
    assert scoring.scene_graph_detection(cases)["R@20"] == pytest.approx(100 / 6)
