"""`hats hazards`: what deserves attention in a drive, as it arises or as one line of JSON a frame."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from hats.cli.drive_arguments import drive_from
from hats.cli.pipeline_arguments import add_pipeline_arguments, moments_from
from hats.fusion.encounters import Encounters
from hats.fusion.pipeline import Moment
from hats.fusion.records import frame_record, hazards_record
from hats.render.colours import WORDS
from hats.render.wording import measures_of, name_of, relation_of
from hats.scene.classes import PROMINENT
from hats.scene.errors import InputError
from hats.scene.output import whole_or_nothing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pipeline_arguments(parser)
    parser.add_argument("--json", action="store_true", help="one line of JSON a frame")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write each picture's overlay, id map and entities")


def run(arguments: argparse.Namespace) -> None:
    drive = drive_from(arguments)
    show, moments = _print_json if arguments.json else print_news, moments_from(arguments, drive)
    if arguments.out is None:
        show(moments)
        return
    if arguments.no_camera or not drive.has_camera:
        raise InputError(f"--out writes pictures, and none of {drive.name} are in use; `hats report` draws tracks")
    if arguments.out.is_file():
        raise InputError(f"--out takes a folder, and {arguments.out} is a file")
    with whole_or_nothing(arguments.out, arguments.overwrite) as folder:
        folder.mkdir()
        show(_written(moments, folder))


def _written(moments: Iterable[Moment], folder: Path) -> Iterator[Moment]:
    import cv2

    from hats.panoptic.regions import nearest_resized
    from hats.render.overlay import overlay

    for number, moment in enumerate(moments):
        if moment.picture and moment.panoptic and moment.graph:
            name, rgb = moment.picture.name or f"{number:06d}", moment.picture.rgb
            drawn = cv2.cvtColor(overlay(moment.panoptic, moment.graph, moment.hazards, rgb), cv2.COLOR_RGB2BGR)
            for kind, pixels in (("overlay", drawn), ("ids", nearest_resized(moment.panoptic.ids, *rgb.shape[1::-1]))):
                (folder / f"{name}.{kind}.png").write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
            (folder / f"{name}.json").write_text(json.dumps(frame_record(name, moment.graph, moment.hazards)) + "\n")
        yield moment


def _print_json(moments: Iterable[Moment]) -> None:
    for moment in moments:
        print(json.dumps(hazards_record(moment.t, moment.picture.name if moment.picture else None, moment.hazards)))


def print_news(moments: Iterable[Moment]) -> None:
    """Only what has changed: a prominent hazard that appears or rises, a warning, another action or cause."""
    encounters, frames = Encounters(), 0
    warned: tuple[str, ...] = ()
    explained = None
    for moment in moments:
        hazards, frames = moment.hazards, frames + 1
        news = [f"! {warning}" for warning in hazards.warnings if warning not in warned]
        for hazard in encounters.add(moment.t, hazards.hazards):
            facts = filter(None, (relation_of(hazard), measures_of(hazard)))
            news.append(f"{WORDS[hazard.severity]:9}{name_of(hazard)}: {', '.join(facts)}")
        if moment.explanation and hazards.explanation:
            story = (moment.explanation.action, [cause.id for cause in moment.explanation.causes[:1]])
            news += [hazards.explanation] if story != explained else []
            explained = story
        if moment.picture and moment.graph and moment.graph.cut and hazards.tracks_state == "absent":
            print(moment.picture.name)
            is_quiet = hazards.camera_condition == "ok" and not any(h.severity in PROMINENT for h in hazards.hazards)
            news += ["no prominent hazard"] if is_quiet else []
            warned = tuple(warning for warning in hazards.warnings if hazards.camera_condition == "ok")
        else:
            warned = hazards.warnings
        for line in news:
            print(f"{moment.t:7.2f} s  {line}")
    counts = (f"{sum(each.hazard.severity == level for each in encounters.all)} {level}" for level in PROMINENT[::-1])
    print(f"Frames: {frames}. Hazards, by their highest severity: {', '.join(counts)}.")
