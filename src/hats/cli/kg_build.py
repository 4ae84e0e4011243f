"""`hats kg build`: NHTSA's CISS tables to the crash graph and its evidence table."""

import argparse
import json
import sys
from pathlib import Path

from hats.scene.output import refuse_existing, whole_or_nothing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", type=Path, nargs="+", metavar="DIR", help="a year's folder or ZIP file, or a folder of those"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets the graph's four files")
    parser.add_argument("--overwrite", action="store_true", help="replace those files where they differ")
    parser.add_argument("--without-occupants", action="store_true", help="do without table OCC, in every year")
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")


def run(arguments: argparse.Namespace) -> None:
    from hats.knowledge.building import UNLABELLED, build_graph
    from hats.knowledge.checks import check_graph, check_tables
    from hats.knowledge.evidence import TABLE_FILE
    from hats.knowledge.tables import read_tables
    from hats.knowledge.tally import tally_evidence

    tables = read_tables(arguments.paths, occupants=not arguments.without_occupants)
    check_tables(tables)
    graph = build_graph(tables)
    check_graph(graph, tables)
    with whole_or_nothing(arguments.out, overwrite=True) as draft:
        graph.save(draft)
        tally_evidence(graph).save(draft / TABLE_FILE)
        if not all(_same(file, arguments.out / file.name) for file in draft.iterdir()):  # a repeat loses nothing
            refuse_existing(arguments.out, arguments.overwrite)

    if strange := graph.nodes.id[graph.nodes.label == UNLABELLED].tolist():
        print(
            f"codes of unknown meaning, kept as nodes but never as severities: {' '.join(strange[:20])}",
            file=sys.stderr,
        )
    counts = graph.counts()
    if arguments.json:
        print(json.dumps({"years": graph.years, **counts}))
        return
    for part, by_type in counts.items():
        print(f"{part:<30}{sum(by_type.values()):>9}")
        print(*(f"  {name:<28}{count:>9}" for name, count in by_type.items()), sep="\n")
    print(f"CISS {', '.join(map(str, graph.years))}: checked against the tables, and written to {arguments.out}")


def _same(new: Path, old: Path) -> bool:
    return old.is_file() and old.read_bytes() == new.read_bytes()
