import pytest

from hats.scene.errors import InputError
from hats.scene.output import whole_or_nothing


def test_an_interrupted_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), whole_or_nothing(tmp_path / "model") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_users_file_is_not_overwritten_unasked(tmp_path):
    (tmp_path / "mine").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"), whole_or_nothing(tmp_path / "mine"):
        pass
    assert (tmp_path / "mine").read_text() == "mine"


def test_overwriting_a_folder_keeps_the_users_other_files(tmp_path):
    for name in ("notes", "result"):
        (tmp_path / name).write_text("old")
    with whole_or_nothing(tmp_path, overwrite=True) as draft:
        draft.mkdir()
        (draft / "result").write_text("new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"notes": "old", "result": "new"}
