"""`hats eval knowledge`: link prediction on held-out edges, and injury severity in a year that was not trained on."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, help="a folder from `hats kg build`")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument(
        "--model", type=Path, metavar="DIR", help="from `hats train knowledge` on that graph: score its links"
    )
    task.add_argument(
        "--unseen-year",
        type=int,
        metavar="YEAR",
        help="train on the graph's earlier years, and predict this one's injuries from pre-crash facts",
    )
    parser.add_argument(
        "--split", choices=("validation", "test"), default="test", help="the edges to score (default: test)"
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each method")


def run(arguments: argparse.Namespace) -> None:
    from hats.knowledge.graph import CrashGraph

    graph = CrashGraph.load(arguments.graph)
    if arguments.model:
        from hats.knowledge.evaluation import score_links
        from hats.knowledge.facts import SPLITS
        from hats.knowledge.trained import load_model

        links = score_links(load_model(arguments.model, graph), graph, SPLITS.index(arguments.split))
        entries, text = links.as_dict(), f"{links.summary()}\n{links.by_relation()}"
    else:
        from hats.knowledge.severity import describe, score_unseen_year

        scores = score_unseen_year(graph, arguments.unseen_year)
        entries, text = [asdict(score) for score in scores], describe(scores)
    print("\n".join(map(json.dumps, entries)) if arguments.json else text)
