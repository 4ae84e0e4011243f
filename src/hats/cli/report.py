"""`hats report`: a drive as one web page, or its episodes as CSV."""

import argparse
from pathlib import Path

from tqdm import tqdm

from hats.cli.drive_arguments import drive_from
from hats.cli.pipeline_arguments import add_pipeline_arguments, moments_from
from hats.scene.errors import InputError
from hats.scene.output import refuse_existing, whole_or_nothing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument("--out", metavar="FILE", type=Path, help="the page (default: DRIVE.html in this folder)")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="the episodes; without --out, no page is made")


def run(arguments: argparse.Namespace) -> None:
    drive = drive_from(arguments)
    page = arguments.out or (None if arguments.csv else Path(Path(f"{drive.name}.html").name))
    if page and arguments.csv and page.resolve() == arguments.csv.resolve():
        raise InputError("--out and --csv name the same file")
    for path in filter(None, (page, arguments.csv)):
        if path.is_dir():
            raise InputError(f"{path} is a folder: name the file to write")
        if path.resolve() == Path(arguments.path).expanduser().resolve():
            raise InputError(f"{path} is the drive itself: choose another name")
        refuse_existing(path, arguments.overwrite)

    from hats.render.report.digest import Digest
    from hats.render.report.page import page_of
    from hats.render.report.table import table_of
    from hats.render.report.views import MOST_WITH_PICTURES, MOST_WITHOUT, Views

    most = MOST_WITH_PICTURES if drive.has_camera and not arguments.no_camera else MOST_WITHOUT
    moments = tqdm(moments_from(arguments, drive), unit=" frames", disable=None, leave=False)
    digest = Digest(drive, moments, Views(drive.body, most) if page else None)
    for path, text_of in ((page, page_of), (arguments.csv, table_of)):
        if path:
            with whole_or_nothing(path, arguments.overwrite) as draft:
                draft.write_text(text_of(digest), "utf-8", errors="replace", newline="")
            print(f"Wrote {path}")
