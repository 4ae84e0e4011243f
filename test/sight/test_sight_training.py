import json
from pathlib import Path

import pytest

from hats.cli.main import main
from hats.datasets.label_files import labelled_frames, read_records
from hats.scene.errors import InputError
from hats.sight.labels import sight_labels
from hats.sight.scoring import sight_score

SHIPPED_LABELS = Path(__file__).parents[2] / "labels/sight.jsonl"
LIGHT = {"class": "traffic light", "u": 0.5, "v": 0.2, "look": "red"}


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"entities": [LIGHT | {"look": "towards"}]}, "choose from red, amber"),
        ({"entities": [LIGHT | {"class": "pole"}]}, "a pole has no look"),
        ({"lane": [[0.8, 0.3, 0.7]]}, "two or more sections"),
        ({"lane": [[420, 300, 700], [300, 450, 600]]}, "fractions of the image"),
        ({"lane": [[0.8, 0.7, 0.3], [0.6, 0.5, 0.4]]}, r"\[row, left, right\]"),
        ({"lane": [0.8, 0.3, 0.7]}, r"\[row, left, right\]"),
    ],
)
def test_a_bad_label_is_named_with_its_line(tmp_path, fields, complaint):
    (tmp_path / "sight.jsonl").write_text("\n" + json.dumps({"frame": "a", "split": "train"} | fields))
    with pytest.raises(InputError, match=f"line 2: .*{complaint}"):
        read_records(tmp_path / "sight.jsonl", sight_labels)


def test_training_learns_a_users_lanes_and_scores_before_and_after(tmp_path, capsys):
    assert main(["label", "empty-road", "--out", str(tmp_path / "own"), "--every", "1.5"]) == 0
    records = [json.loads(line) for line in (tmp_path / "own/hazards.jsonl").read_text().splitlines()]
    records[-1]["split"] = "val"
    lane = {"lane": [[0.85, 0.0, 0.45], [0.55, 0.25, 0.4]], "entities": []}  # well to the left of the real one
    (tmp_path / "own/sight.jsonl").write_text("\n".join(json.dumps(record | lane) for record in records))
    command = ["train", "sight", str(tmp_path / "own"), "--steps", "25", "--learning-rate", "0.003"]
    assert main([*command, "--out", str(tmp_path / "mine.safetensors")]) == 0
    rows = [line for line in capsys.readouterr().out.splitlines() if line.startswith(("| before", "| after"))]
    before, after = (float(row.split("|")[2]) for row in rows)
    assert after < before / 2


def test_the_shipped_network_sees_in_cities_that_it_never_saw(data):
    frames = [one for one in labelled_frames(data("cityscapes"), SHIPPED_LABELS, sight_labels) if one.split == "val"]
    score = sight_score(frames[::2], "builtin", False)
    assert score["lane at 13 m, cm"] < 35 and score["lights"] > 88 and score["vehicles"] > 80
