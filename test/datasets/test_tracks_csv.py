import numpy as np
import pytest

from hats.datasets.opening import drives_in, open_drive
from hats.scene.errors import InputError

HEADER = "t,id,class,x,y,z,length,width,height,yaw"
ROWS = [
    "0.0,ego,car,1000.5,2,0.75,4.5,1.8,1.5,0.25",
    "0.0,007,pedestrian,1012.25,-3,0.9,0.6,0.6,1.8,-1.5",
    "0.1,ego,car,1001.5,2,0.75,4.5,1.8,1.5,0.25",
    "0.1,007,pedestrian,1012.25,-2.9,0.9,0.6,0.6,1.8,-1.5",
]
CLEAN = "\n".join([HEADER, *ROWS])


def read(tmp_path, text):
    (tmp_path / "drive.CSV").write_bytes(text if isinstance(text, bytes) else text.encode())
    frames = open_drive(tmp_path / "drive.CSV").events()
    return [(tracks.stamp, tracks.ids, tracks.classes.tolist(), tracks.boxes.round(6).tolist()) for tracks in frames]


def test_values_and_ids_arrive_as_written(tmp_path):
    boxes = [[1001.5, 2, 0.75, 4.5, 1.8, 1.5, 0.25], [1012.25, -2.9, 0.9, 0.6, 0.6, 1.8, -1.5]]
    assert read(tmp_path, CLEAN)[1] == (100_000_000, ("ego", "007"), [0, 6], boxes)
    assert open_drive(tmp_path / "drive.CSV").body.ego_length == 4.5


SAVED = {
    "excel": "\ufeffsep=;\r\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n") + "\r\n;;;;;;;;;\r\n",
    "thousands": CLEAN.replace(",", ";").replace(".", ",").replace(";10", ";1.0"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.split("\n")),
    "titled": 'Drive 7, "wet"\n\nexported, today\n' + CLEAN.replace("\n", "\n\n"),
    "windows-1252": ("Fahrt über Köln\n" + CLEAN).encode("cp1252"),
    "capitals": CLEAN.upper(),
    "pandas": "\n".join(f"{number or ''},{line}" for number, line in enumerate(CLEAN.split("\n"))),
    "reordered": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.split("\n")),
    "by id": "\n".join([HEADER, *sorted(ROWS, key=lambda row: row.split(",")[1])]),
    "joined": "\n".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "units": CLEAN.replace("t,id,class,x", "Time (ms),Track ID,Label,x [m]")
    .replace("\n0.1", "\n100").replace("yaw", "yaw_deg")
    .replace(",0.25", f",{np.degrees(0.25)}").replace(",-1.5", f",{np.degrees(-1.5)}"),
}  # fmt: skip


@pytest.mark.parametrize("way", SAVED)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, way, caplog):
    assert read(tmp_path, SAVED[way]) == read(tmp_path, CLEAN)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "no column t, id"),
        (HEADER, "no row with a time|cannot be read"),
        (CLEAN.replace("yaw", "angle"), "no column yaw"),
        (CLEAN.replace("ego", "me"), "no row with the id ego"),
        (CLEAN.replace("\n0.1", "\n100"), r"t \(ms\)"),
        (CLEAN.replace("\n0.", "\n170000000000"), "too large for seconds"),
        (CLEAN.replace("-1.5", "-86"), "degrees"),
        (CLEAN.replace(",0.25", ",(0.25)"), "no frame"),
        (CLEAN.replace(",007", "2,007"), "other times"),
        (CLEAN.replace("4.5", "450"), "not in metres"),
        (CLEAN.replace(",z,", ",X,"), "x and X could each be x"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_is_wrong_or_ambiguous_is_refused_with_the_cause(tmp_path, text, named):
    with pytest.raises(InputError, match=named):
        read(tmp_path, text)


@pytest.mark.parametrize("fault", ["nan", "", "#REF!", "1,2"])
def test_a_faulty_cell_in_every_frame_costs_those_boxes_and_is_said_once(tmp_path, fault, caplog):
    assert [ids for _, ids, *_ in read(tmp_path, CLEAN.replace("1012.25", fault))] == [("ego",), ("ego",)]
    assert 1 <= len(caplog.messages) == len(set(caplog.messages)) <= 2


def test_a_flat_file_gets_heights_from_its_classes(tmp_path):
    (frame,) = read(tmp_path, "t,id,class,x,y,length,width,yaw\n5,ego,car,0,0,4,2,0\n5,1,pedestrian,9,0,1,1,0")
    assert frame[3][1] == [9, 0, 0.875, 1, 1, 1.75, 0]


def test_frames_stay_whole_across_the_blocks_of_a_long_file(tmp_path):
    rows = [f"{n / 10},{name or 'ego'},car,{n},{name},0,4,2,1,0" for n in range(300) for name in range(99, -1, -1)]
    frames = read(tmp_path, "\n".join([HEADER, *rows]))
    assert [(stamp, len(ids), boxes[0][:2]) for stamp, ids, _, boxes in frames] == [
        (n * 10**8, 100, [n, 0]) for n in range(300)
    ]


def test_an_action_column_gives_each_actors_actions(tmp_path):
    read(
        tmp_path,
        "\n".join(
            f"{line},{action}"
            for line, action in zip([HEADER, *ROWS], ["action", "", "stop", "Cruise", ""], strict=True)
        ),
    )
    drive = open_drive(tmp_path / "drive.CSV")
    assert (drive.given_actions(), drive.given_actions("007")) == ({10**8: "cruise"}, {0: "stop"})


def test_every_box_of_the_real_drives_is_read(data, caplog):
    frames = [tracks for drive in drives_in(data("tracks/kitti")) for tracks in drive.events()]
    assert (len(frames), sum(len(tracks.ids) - 1 for tracks in frames)) == (8008, 47262)
    assert not caplog.messages
