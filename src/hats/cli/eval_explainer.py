"""`hats eval explainer`: Markdown tables of causes, steadiness and the paper's classifiers."""

import argparse
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hats.cli.drive_arguments import add_parameter_arguments, settings_from
from hats.datasets.drive import Drive
from hats.datasets.opening import drives_in
from hats.explain.settings import BASELINES, DEFAULT_METHOD, ONE_CLASS_METHODS, PAPER_METHODS, ExplainerSettings
from hats.qxg.drives import tracks_of
from hats.qxg.settings import QxgSettings
from hats.scene.errors import InputError
from hats.scene.input_settings import DriveSettings

TABLES = ("causes", "steadiness", "classifiers")
NOISE_SEEDS = range(5)
_COMPARED = (DEFAULT_METHOD, "isolation_forest", "gradient_boosting", *BASELINES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a drive, a folder of drives, or a nuScenes folder")
    parser.add_argument("--labels", metavar="FILE", type=Path, help="labelled causes, such as labels/causes.jsonl")
    parser.add_argument("--model", metavar="DIR", help="a folder from `hats train explainer`")
    parser.add_argument("--table", choices=TABLES, action="append", help="only this table; may be repeated")
    add_parameter_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    tables = arguments.table or TABLES[0 if arguments.labels else 1 :]
    if "causes" in tables and not arguments.labels:
        raise InputError("the table of causes needs --labels FILE")
    qxg, settings = settings_from(arguments, QxgSettings), settings_from(arguments, ExplainerSettings)
    settings = replace(settings, explainer_model=arguments.model or settings.explainer_model)
    reading = settings_from(arguments, DriveSettings)
    drives = [drive for path in arguments.paths for drive in drives_in(path, reading) if drive.has_tracks]
    if not drives:
        raise InputError("none of the drives has tracked boxes")
    if "causes" in tables:
        _print_causes(drives, arguments.labels, qxg, settings)
    if "steadiness" in tables:
        _print_steadiness(drives, qxg, settings)
    if "classifiers" in tables:
        _print_classifiers(drives, qxg, settings)


def _parity(name: str) -> str:
    return "odd" if re.search(r"[13579]\D*$", name) else "even"


def _print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def _print_causes(drives: list[Drive], labels: Path, qxg: QxgSettings, settings: ExplainerSettings) -> None:
    from hats.explain.cause_scores import judge, read_moments, summary
    from hats.explain.explainer import Explainer
    from hats.qxg.builder import QxgBuilder

    labelled = read_moments(labels)
    names = {moment.drive for moment in labelled}
    tracks = {drive.name: list(tracks_of(drive)) for drive in drives if drive.name in names}
    moments = [moment for moment in labelled if moment.drive in tracks]
    if not moments:
        raise InputError(f"{labels} labels none of these drives")
    verdicts = {}
    for method in _COMPARED:
        scored = (QxgBuilder(qxg), Explainer(replace(settings, explainer_method=method)), tracks, moments)
        verdicts[method] = judge(*scored)
        if method == DEFAULT_METHOD:
            verdicts[f"{method}, noisy boxes"] = [verdict for seed in NOISE_SEEDS for verdict in judge(*scored, seed)]
    for part in ("even", "odd", "all"):
        shares = {
            method: summary([verdict for verdict in found if part in ("all", _parity(verdict[0].drive))])
            for method, found in verdicts.items()
        }
        header = ["method", *(f"{name} ({len(right)})" for name, right in shares[DEFAULT_METHOD].items())]
        rows = (
            [method, *(f"{100 * np.mean(r):.0f}" if r else "–" for r in of.values())] for method, of in shares.items()
        )
        _print_table(f"Causes on {part} drives, % right (moments)", header, rows)


def _print_steadiness(drives: list[Drive], qxg: QxgSettings, settings: ExplainerSettings) -> None:
    from hats.explain.explainer import Explainer
    from hats.explain.steadiness import steadiness
    from hats.qxg.builder import QxgBuilder

    found = steadiness(QxgBuilder(qxg), Explainer(settings), (list(tracks_of(drive)) for drive in drives))
    _print_table("Steadiness", ("figure", "value"), ((name, f"{value:.1f}") for name, value in found.items()))


def _print_classifiers(drives: list[Drive], qxg: QxgSettings, settings: ExplainerSettings) -> None:
    from hats.explain.classifier_scores import scores_of
    from hats.explain.examples import examples_of
    from hats.explain.paper_training import fit_classifiers, sample_chains

    examples = [examples_of(drive, qxg, settings, bags=False) for drive in drives]
    calculi = max(drive.calculi for drive in examples)
    splits: list[tuple[str, str, Sequence[str]]] = [("even", "odd", PAPER_METHODS)]
    if {"singapore", "boston"} <= {drive.location.partition("-")[0] for drive in examples}:
        splits += [("singapore", "boston", ONE_CLASS_METHODS), ("boston", "singapore", ONE_CLASS_METHODS)]
    for trained_on, tested_on, methods in splits:
        training, held_out = (
            sample_chains([e for e in examples if part in (_parity(e.name), e.location.partition("-")[0])])
            for part in (trained_on, tested_on)
        )
        if min(len(training), len(held_out)) < 2:
            print(f"\nNo table of classifiers: both the {trained_on} and the {tested_on} drives need several actions.")
            continue
        scores = ((method, scores_of(fit_classifiers(method, training, calculi), held_out)) for method in methods)
        rows = ([method, *map(str, of.values())] for method, of in scores)
        title = f"Trained on {trained_on}, tested on {tested_on} drives: % recall / precision / false acceptance, AUROC"
        _print_table(title, ("classifier", *held_out), rows)
