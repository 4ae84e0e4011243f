import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from knowledge.made_up import six_crashes

from hats.knowledge import download
from hats.knowledge.building import build_graph
from hats.knowledge.checks import check_graph, check_tables
from hats.knowledge.tables import hour_of_day, read_tables
from hats.scene.errors import InputError


def assert_same(tables, others):
    for name, rows in tables.items():
        pd.testing.assert_frame_equal(rows, others[name])


RESAVED = {
    "semicolons and decimal commas": lambda rows: rows.to_csv(index=False, sep=";", decimal=","),
    "tabs": lambda rows: rows.to_csv(index=False, sep="\t"),
    "small letters": lambda rows: rows.to_csv(index=False).lower(),
    "a title": lambda rows: "CISS, by CASEID and year\n\n" + rows.to_csv(index=False),
    "a byte order mark": lambda rows: "\ufeff" + rows.to_csv(index=False, lineterminator="\r\n"),
    "empty rows": lambda rows: rows.to_csv(index=False) + "\n  \n" + "," * (rows.shape[1] - 1) + "\n",
    "everything quoted": lambda rows: rows.to_csv(index=False, quoting=1),
    "another order": lambda rows: rows.iloc[::-1, ::-1].to_csv(index=False),
    "repeated rows": lambda rows: pd.concat([rows, rows]).to_csv(index=False),
    "codes as decimals": lambda rows: rows.astype(dict.fromkeys(rows.select_dtypes("int"), float)).to_csv(index=False),
}


@pytest.mark.parametrize("how", RESAVED)
def test_tables_saved_another_way_read_the_same(six, how):
    clean = read_tables([six])
    for file in six.iterdir():
        file.write_bytes(RESAVED[how](pd.read_csv(file, encoding="cp1252")).encode())
    assert_same(read_tables([six]), clean)


def test_a_download_is_found_zipped_nested_in_any_case_and_among_other_tables(six, tmp_path):
    clean = read_tables([six])
    for file in list(six.iterdir()):
        file.rename(six / file.name.swapcase())
    (six / "TIRE.csv").write_text("not read")
    shutil.make_archive(tmp_path / "downloads" / "CISS_2021", "zip", tmp_path, "2021")
    assert_same(read_tables([tmp_path / "downloads"]), clean)


def test_a_year_given_twice_counts_once(six, tmp_path):
    assert_same(read_tables([six, six, shutil.copytree(six, tmp_path / "copy")]), read_tables([six]))


def test_two_years_may_share_case_numbers(six, tmp_path):
    graph = build_graph(read_tables([six, six_crashes(2022).write(tmp_path / "2022")]))
    assert graph.counts()["nodes"]["CRASH"] == 12
    assert graph.years == [2021, 2022]


@pytest.mark.parametrize("table", download.TABLES)
def test_a_missing_table_is_named(six, table):
    (six / f"{table}.csv").unlink()
    with pytest.raises(InputError, match=f"has no table {table} "):
        read_tables([six])


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("GV", lambda rows: rows.drop(columns="WEATHER"), "GV.csv has no column WEATHER"),
        ("OCC", lambda rows: rows.drop(columns="CASEID"), "OCC.csv has no column CASEID"),
        ("OCC", lambda rows: rows[:0], "OCC.csv has no rows"),
        ("GV", lambda rows: rows.assign(weather=2), "two columns named WEATHER"),
        ("GV", lambda rows: rows.assign(DAMPLANE="=1+1"), "row 1: DAMPLANE is '=1"),
        ("CRASH", lambda rows: rows.assign(CASEWGT="1,234.5"), "CASEWGT is '1,234.5'"),
        ("CRASH", lambda rows: rows.assign(CASEWGT=0), "positive number"),
        (
            "CRASH",
            lambda rows: pd.concat([rows, rows[:1].assign(CAIS=0)]),
            "two different rows for YEAR 2021, CASEID 1",
        ),
        ("CRASH", lambda rows: rows[:-1], "CASEID 6, which table CRASH lacks"),
        ("GV", lambda rows: rows[:-1], "a vehicle that table GV lacks: YEAR 2021, CASEID 6, VEHNO 1"),
        ("EVENT", lambda rows: rows[:-1], "table EVENT has fewer rows"),
        ("OCC", lambda rows: rows[1:], "table OCC lacks the people injured"),
    ],
)
def test_a_faulty_table_gets_a_message_that_names_the_cause(tmp_path, table, change, message):
    with pytest.raises(InputError, match=message):
        check_tables(read_tables([six_crashes().write(tmp_path, **{table: change})]))


def test_a_table_past_the_size_limit_is_refused(six, monkeypatch):
    monkeypatch.setattr(download, "MAX_TABLE_BYTES", 100)
    with pytest.raises(InputError, match="over the limit"):
        read_tables([six])


@pytest.mark.parametrize("name", ["gv.sas7bdat", "year.zip"])
def test_a_file_that_is_not_what_its_name_says_is_named(six, name):
    (six / "GV.csv").rename(six / name)
    with pytest.raises(InputError, match=f"{name} is not a whole"):
        read_tables([six / name if name.endswith("zip") else six])


def test_the_layout_of_2024_gives_junctions_and_tells_people_from_vehicles(tmp_path):
    six_crashes(2024).write(
        tmp_path,
        GV=lambda rows: rows.drop(columns="RELTOJUNCT").assign(RELJCT1=1 * (rows.CASEID == 1), RELJCT2=3),
        EVENT=lambda rows: rows.assign(OBJCLASS=1 + 6 * (rows.OBJCONT == 72), OBJCONT=rows.OBJCONT.replace(72, 1)),
    )
    tables = read_tables([tmp_path])
    assert tables["GV"].RELTOJUNCT.tolist() == ["1"] * 2 + ["2"] * 8
    assert tables["EVENT"].iloc[-1][["OBJCONT", "OTHER_VEHNO"]].tolist() == ["NM", 0]


@pytest.mark.parametrize(("text", "hour"), [("09:30", 9.5), ("9:30:00 PM", 21.5), ("12:30 am", 0.5), ("14:99", 14)])
def test_a_time_is_read_as_spreadsheets_write_it(text, hour):
    assert hour_of_day(text) == hour


@settings(max_examples=30)
@given(st.sampled_from(download.TABLES), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4) | st.just(b'"'))
def test_a_damaged_table_gives_a_checked_graph_or_a_message(tmp_path_factory, table, place, lost, noise):
    file = six_crashes().write(tmp_path_factory.mktemp("fuzz")) / f"{table}.csv"
    content = file.read_bytes()
    start = int(place * len(content))
    file.write_bytes(content[:start] + noise + content[start + lost :])
    try:
        check_tables(tables := read_tables([file.parent]))
    except InputError as error:
        assert table in str(error) or "table" in str(error)
    else:
        check_graph(build_graph(tables), tables)


def test_the_real_sas_tables_read_the_same_as_their_csv(data, tmp_path):
    year = data("ciss") / "2021"
    for name in ("CRASH.csv", "OCC.csv", "gv.sas7bdat", "event.sas7bdat"):
        (tmp_path / name).symlink_to(year / name)
    assert_same(read_tables([tmp_path]), read_tables([year]))
