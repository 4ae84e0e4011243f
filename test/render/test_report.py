"""`hats report`, and its page in a real browser."""

import csv
import io
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from hats.cli.main import main
from hats.datasets.simulator.scenarios import simulate
from hats.fusion.pipeline import Pipeline
from hats.render.report.views import Views
from hats.scene.classes import TRACK_CLASSES

MARKUP = "</script><img src=x id=planted>"
FILE_NAME = "=<b id=planted>$data&amp;'é"


def write_tracks(path, pedestrian=MARKUP):
    drive = simulate("crossing")
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["t", "id", "class", "x", "y", "z", "length", "width", "height", "yaw"])
        for tracks in drive.events(camera=False):
            for name, label, box in zip(tracks.ids, tracks.classes, tracks.boxes, strict=True):
                t = (tracks.stamp - drive.origin) / 1e9
                writer.writerow([t, pedestrian if name == "17" else name, TRACK_CLASSES[label], *box])
    return str(path)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright")
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("the browser tests need chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a drive's report, and fails the test on a script error or a request to anywhere else."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request.url))

    def open_report(drive):
        assert main(["report", drive, "--out", str(tmp_path / "report.html")]) == 0
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


def test_markup_in_ids_and_file_names_stays_text(opened, tmp_path):
    page = opened(write_tracks(tmp_path / f"{FILE_NAME}.csv"))
    page.locator("#hazards button", has_text="IMMINENT").first.click()
    assert page.inner_text("h1") == FILE_NAME
    assert all(MARKUP in page.inner_text(part) for part in ("#ranking", "#episodes", "#hazards"))
    assert page.locator("#planted").count() == 0
    assert page.locator("#camera").is_hidden() and "no camera" in page.inner_text("#warnings")
    with page.expect_download() as download:
        page.click("#export")
    rows = list(csv.DictReader(io.StringIO(Path(download.value.path()).read_text("utf-8"))))
    assert {row["drive"] for row in rows} == {f"'{FILE_NAME}"} and MARKUP in {row["track"] for row in rows}


def test_the_lists_the_timeline_and_the_keys_move_through_the_drive(opened):
    page = opened("hidden-pedestrian")
    first_picture = page.get_attribute("#overlay", "src")
    assert page.locator("#plan .box.imminent").count() == 0

    page.locator("#hazards button", has_text="IMMINENT").first.click()
    assert page.locator("#plan .box.imminent").count() == 1
    assert page.get_attribute("#overlay", "src") != first_picture
    assert page.locator("#overlay").evaluate("image => image.decode().then(() => image.naturalWidth)") == 1024
    assert "pedestrian 17: cross_traffic_conflict" in page.inner_text("#ranking li:first-child")

    episode = page.locator("#episodes > li", has_text="because pedestrian 17").first
    episode.locator("button").click()
    assert "because pedestrian 17" in page.inner_text("#explanation") and page.locator("#plan .cause").count() == 1
    episode.locator("summary").first.click()
    assert "qdc=" in episode.locator("details li").first.inner_text()

    page.locator("#scrub").fill("2")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#clock") == "2.1 s"
    page.click("#timeline", position={"x": 1, "y": 5})
    assert page.inner_text("#clock") == "0.0 s"
    page.click("#play")
    page.locator("#clock", has_not_text="0.0 s").wait_for()


def test_one_black_photo_gives_a_page_with_a_warning(opened, tmp_path):
    cv2.imwrite(str(tmp_path / f"{FILE_NAME}.png"), np.zeros((90, 160, 3), np.uint8))
    page = opened(str(tmp_path / f"{FILE_NAME}.png"))
    assert "camera dark" in page.inner_text("#warnings") and page.inner_text("#frame") == FILE_NAME


def test_the_table_finds_a_near_miss_and_holds_no_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["report", write_tracks(tmp_path / "drive.csv", "=1+1"), "--csv", "episodes.csv"]) == 0
    rows = list(csv.DictReader(io.StringIO(Path("episodes.csv").read_text())))
    miss = next(row for row in rows if row["severity"] == "imminent")
    assert (miss["track"], miss["class"]) == ("'=1+1", "pedestrian") and 1 < float(miss["least_ttc"]) < 2
    assert any(row["action"] == "stop" and row["track"] == "'=1+1" for row in rows)
    assert not Path("drive.html").exists()


def test_nothing_is_overwritten_unasked_and_the_drive_never(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    drive = write_tracks(tmp_path / "drive.csv")
    Path("drive.html").write_text("mine")
    assert main(["report", drive]) == main(["report", drive, "--csv", "drive.csv", "--overwrite"]) == 1
    assert "--overwrite" in capsys.readouterr().err and Path("drive.html").read_text() == "mine"


def test_a_long_drive_is_thinned_evenly_and_keeps_its_alerts():
    drive = simulate("empty-road")
    moment, views = next(Pipeline(camera=False).run(drive)), Views(drive.body, 40)
    for n in range(1000):
        views.add(replace(moment, t=float(n)), is_key=n == 333)
    times = [view["t"] for view in views.all]
    assert 20 <= len(times) <= 40 and 333 in times and np.diff(times).max() <= 50
