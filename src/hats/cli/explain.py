"""`hats explain`: a drive as a short list of episodes, or as one line of JSON a frame."""

import argparse
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hats.cli.drive_arguments import add_drive_arguments, drive_from, settings_from
from hats.explain.actions import parse_action
from hats.explain.explanation import Explanation, Reason
from hats.explain.settings import METHODS, ExplainerSettings
from hats.qxg.settings import QxgSettings
from hats.scene.tracks import EGO, NANOSECONDS

_REASONS = ("causes", "against", "steering_causes", "unheeded", "anomalies")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_drive_arguments(parser)
    parser.add_argument("--actor", metavar="ID", default=EGO, help="whom to explain (default: %(default)s)")
    parser.add_argument("--method", metavar="NAME", type=_plain, choices=METHODS, help=", ".join(METHODS))
    parser.add_argument("--model", metavar="DIR", help="a folder from `hats train explainer`")
    parser.add_argument("--why-not", metavar="ACTION", help="list what speaks against this action or steering")
    parser.add_argument("--chain", action="store_true", help="show the relation chain behind each reason")
    parser.add_argument("--anomalies", action="store_true", help="list the unusual pairs too (--json always does)")
    parser.add_argument("--json", action="store_true", help="one line of JSON a frame")


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def run(arguments: argparse.Namespace) -> None:
    settings = settings_from(arguments, ExplainerSettings)
    settings = replace(
        settings,
        explainer_method=arguments.method or settings.explainer_method,
        explainer_model=arguments.model or settings.explainer_model,
    )
    if arguments.why_not:
        parse_action(arguments.why_not)
    qxg, drive = settings_from(arguments, QxgSettings), drive_from(arguments)

    from hats.explain.drives import explain_drive

    actor = EGO if arguments.actor.lower() == EGO else arguments.actor
    explanations = explain_drive(drive, settings, qxg, actor, arguments.why_not, arguments.chain)
    if arguments.json:
        for explanation in explanations:
            print(json.dumps(_as_json(explanation, drive.origin, arguments.chain)))
    else:
        _print_episodes(explanations, drive.origin, arguments.chain, arguments.anomalies)


def _as_json(explanation: Explanation, origin: int, chains: bool) -> dict[str, Any]:
    def entry(reason: Reason) -> dict[str, Any]:
        shown = {"id": reason.id, "class": reason.label, "score": round(reason.score, 3), "text": reason.text}
        return shown | ({"other": reason.other} if reason.other else {"chain": reason.chain} if chains else {})

    return {
        "t": (explanation.stamp - origin) / NANOSECONDS,
        "actor": explanation.actor,
        "action": explanation.action,
        "steering": explanation.steering,
        **{key: [entry(reason) for reason in getattr(explanation, key)] for key in _REASONS},
        "text": explanation.text,
    }


def _print_episodes(explanations: Iterable[Explanation], origin: int, chains: bool, anomalies: bool) -> None:
    from hats.explain.episodes import episodes

    unusual: dict[frozenset[str], tuple[int, Reason]] = {}

    def noting_anomalies(explanation: Explanation) -> Explanation:
        for reason in explanation.anomalies if anomalies else ():
            unusual.setdefault(frozenset((reason.id, reason.other)), (explanation.stamp, reason))
        return explanation

    found = episodes(map(noting_anomalies, explanations))
    if not found:
        print("Nothing to explain: motion shows only from a road user's second frame.")
    for episode in found:
        start, end = ((stamp - origin) / NANOSECONDS for stamp in (episode.start, episode.end))
        print(f"{start:6.1f} to {end:5.1f} s  {episode.text}")
        for reason in dict.fromkeys(episode.causes + episode.explanation.against) if chains else ():
            print(f"{'':19}{reason.text} ({reason.score:.2f})", *reason.chain, sep=f"\n{'':21}")
    for stamp, reason in unusual.values():
        print(f"{(stamp - origin) / NANOSECONDS:15.1f} s  Unusual ({reason.score:.2f}): {reason.text}.")
