"""Writes demo.png beside this file: the two views of the simulated drive's report. Needs playwright and chromium."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from hats.cli.main import main

SECOND = "4.6"

with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
    report = Path(folder) / "report.html"
    main(["report", "crossing", "--out", str(report)])
    page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(
        viewport={"width": 1400, "height": 900}
    )
    page.goto(report.as_uri())
    page.locator("#scrub").fill(SECOND)
    picture = Image.open(io.BytesIO(page.locator("#scene").screenshot())).convert("RGB")
    picture.quantize(256, kmeans=3).save(Path(__file__).with_name("demo.png"), optimize=True)
