"""`hats kg query`: the case-weighted distribution of injury in crashes of a kind."""

import argparse
import json
import textwrap
from dataclasses import asdict
from pathlib import Path

from hats.knowledge import evidence
from hats.knowledge.contract import load_contract
from hats.knowledge.evidence import ANY, EvidenceTable, Injuries
from hats.scene.classes import ENTITY_CLASSES, MECHANISMS
from hats.scene.errors import InputError

SAMPLE = (
    "CISS samples police-reported US crashes in which a passenger vehicle was towed, and grades the injuries of such "
    "vehicles' occupants. It has few pedestrian or cyclist crashes. Shares are weighted by case."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    classes = [*(_spelling(name) for name in ENTITY_CLASSES), *evidence.CLASS_OF_TRACK]
    for flag, choices, meaning in (
        ("--mechanism", MECHANISMS, "how it happened"),
        ("--class", classes, "something that was involved"),
        ("--light", list(load_contract().lights), "`dark` is with or without street lighting"),
    ):
        listing = f"{meaning}: {', '.join(choices)} (default: any)"
        parser.add_argument(flag, type=_spelling, choices=[*choices, ANY], default=ANY, metavar="NAME", help=listing)
    parser.add_argument(
        "--graph", type=Path, metavar="DIR", help="from `hats kg build` (default: CISS 2017-2023, shipped)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _spelling(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def run(arguments: argparse.Namespace) -> None:
    if arguments.graph and not (arguments.graph / evidence.TABLE_FILE).is_file():
        raise InputError(f"{arguments.graph} has no {evidence.TABLE_FILE}: make it with `hats kg build`")
    table = EvidenceTable.load(arguments.graph / evidence.TABLE_FILE if arguments.graph else evidence.SHIPPED_TABLE)
    label = vars(arguments)["class"].replace("_", " ")
    label = evidence.CLASS_OF_TRACK.get(label, label)
    if label != ANY and label not in table.definitions:
        raise InputError(f"CISS does not record {label} as a part of a crash")
    kind = {"mechanism": arguments.mechanism, "class": label, "light": arguments.light}
    injuries = table.rows.get(tuple(kind.values()), evidence.NO_CRASHES)
    warnings = _warnings(injuries, label)
    if arguments.json:
        serious = {"serious": round(injuries.serious, 5) if injuries.known else None}
        print(json.dumps({**kind, "years": table.years, **asdict(injuries), **serious, "warnings": warnings}))
        return
    chosen = {axis: name for axis, name in kind.items() if name != ANY}
    print(f"Tow-away crashes in CISS {table.period}" + "".join(f", {axis} {name}" for axis, name in chosen.items()))
    print(f"{injuries.crashes} sampled crashes, {injuries.known} with a known injury level\n")
    if injuries.known:
        print("Worst injury to an occupant, where its level is known:")
        for level, (name, share) in enumerate(zip(table.levels, injuries.shares, strict=True)):
            print(f"  {level} {name:<30}{share:6.1%}")
        print(
            f"  {'Serious or worse (3 to 6)':<32}{injuries.serious:6.1%}  (standard error {injuries.serious_error:.1%})"
        )
        print(
            f"Left out: {injuries.injured_level_unknown:.1%} hurt at an unknown level, {injuries.unknown:.1%} unknown\n"
        )
    definitions = [f"{name}: {table.definitions[name]}" for name in chosen.values()]
    for paragraph in (*(f"Warning: {warning}" for warning in warnings), *definitions, SAMPLE):
        print(textwrap.fill(paragraph, 100, subsequent_indent="  "))


def _warnings(injuries: Injuries, label: str) -> list[str]:
    warnings = []
    if injuries.known < evidence.ENOUGH_CRASHES:
        warnings.append(f"with under {evidence.ENOUGH_CRASHES} crashes of known injury level, rely on no share")
    if label in evidence.UNPROTECTED:
        warnings.append("these are the injuries of the car's occupants, NOT of the person walking or riding")
    return warnings
