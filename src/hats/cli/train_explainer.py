"""`hats train explainer`: learns from drives alone, with no labels."""

import argparse
from fnmatch import fnmatch
from pathlib import Path

from hats.cli.drive_arguments import add_parameter_arguments, settings_from
from hats.datasets.opening import drives_in
from hats.explain.settings import ExplainerSettings
from hats.qxg.settings import QxgSettings
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings
from hats.scene.output import refuse_existing, whole_or_nothing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a drive, a folder of drives, or a nuScenes folder")
    parser.add_argument("--only", metavar="PATTERN", default="*", help="the drives whose names match, as 'scene-01*'")
    parser.add_argument("--out", metavar="DIR", type=Path, default=Path("explainer"), help="default: %(default)s")
    parser.add_argument("--overwrite", action="store_true", help="replace the models in DIR")
    add_parameter_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from hats.explain.examples import examples_of
    from hats.explain.training import train

    if arguments.out.is_file():
        raise InputError(f"{arguments.out} is a file, and --out takes a folder")
    refuse_existing(arguments.out, arguments.overwrite)
    qxg, settings = settings_from(arguments, QxgSettings), settings_from(arguments, ExplainerSettings)
    reading = settings_from(arguments, DriveSettings)
    found = [drive for path in arguments.paths for drive in drives_in(path, reading)]
    drives = [drive for drive in found if drive.has_tracks and fnmatch(drive.name, arguments.only)]
    if not drives:
        raise InputError(f"none of the {len(found)} drives has tracked boxes and a name like {arguments.only!r}")
    examples = [examples_of(drive, qxg, settings) for drive in tqdm(drives, desc="reading", unit="drive")]
    with whole_or_nothing(arguments.out, arguments.overwrite) as draft:
        classifiers = train(examples, draft)
    moments = sum(len(drive.bags) for drive in examples)
    print(
        f"Trained the default method and {len(classifiers)} classifiers on {moments} moments of {len(drives)} drives."
    )
    print(f"Use them with explainer_model:={arguments.out.absolute()}, or `hats explain --model {arguments.out}`.")
