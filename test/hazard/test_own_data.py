import json
from pathlib import Path

import numpy as np
import pytest

from hats.cli.main import main
from hats.datasets.cityscapes import frames_in
from hats.datasets.label_files import labelled_frames
from hats.datasets.opening import open_drive
from hats.hazard import scoring
from hats.hazard.evaluation import cases_of, deployed, for_scoring, prepared_with
from hats.hazard.labels import hazard_labels
from hats.scene.camera import Picture


@pytest.fixture(scope="module")
def drafts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "drafts"
    assert main(["label", "crossing", "--out", str(folder), "--every", "1.6"]) == 0
    return folder


def table_rows(text):
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith(("| before", "| after"))]
    return [[float(cell) for cell in row[1:]] for row in rows]


def test_drafts_keep_the_calibration_and_are_never_overwritten(drafts, capsys):
    original = next(event for event in open_drive("crossing").events() if isinstance(event, Picture)).camera
    stored = frames_in(drafts)[0].picture().camera
    assert np.allclose(stored.pose, original.pose) and stored.fx == pytest.approx(original.fx)
    assert main(["label", "crossing", "--out", str(drafts)]) == 1
    assert "may hold corrected labels" in capsys.readouterr().err


def test_training_learns_a_users_corrections_and_scores_before_and_after(drafts, tmp_path, capsys):
    records = [json.loads(line) for line in (drafts / "hazards.jsonl").read_text().splitlines()]
    for entity in (entity for record in records for entity in record["entities"]):
        entity["mechanism"] = "intersection"
    (tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, records)))
    command = ["train", "hazards", str(drafts), "--labels", str(tmp_path / "mine.jsonl"), "--segmenter", "none"]
    command += ["--steps", "40", "--learning-rate", "0.002", "--out", str(tmp_path / "mine.safetensors")]
    assert main(command) == 0
    before, after = table_rows(capsys.readouterr().out)
    assert before[2] < 20 and after[2] > 60
    assert main(command) == 1
    assert "exists" in capsys.readouterr().err


def test_the_segmenter_trains_further_on_a_users_folder(drafts, tmp_path, capsys):
    (tmp_path / "own").mkdir()
    for kind in ("leftImg8bit", "gtFine"):
        for number, file in enumerate(sorted((drafts / kind).rglob("*.png"))[:3]):
            copy = tmp_path / "own" / kind / ("train" if number else "val") / "town" / file.name
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
    assert main(["train", "panoptic", str(tmp_path / "own"), "--steps", "2", "--out", str(tmp_path / "mine")]) == 0
    before, after = table_rows(capsys.readouterr().out)
    assert before[0] > 99 and 20 < after[0] < before[0]  # the drafts are the shipped model's own masks


def test_the_shipped_models_find_the_hazards_of_cities_that_they_never_saw(data):
    frames = labelled_frames(data("cityscapes"), Path(__file__).parents[2] / "labels/hazards.jsonl", hazard_labels)
    scored = for_scoring(prepared_with("builtin", "builtin", False), [one for one in frames if one.split == "val"][::4])
    given, end_to_end = (scoring.headline(cases_of(examples, deployed("builtin"))) for examples in scored.values())
    assert given["relevance F1"] > 78 and given["warned"] > 85
    assert end_to_end["relevance F1"] > 62
