"""`hats train knowledge`: the crash graph's embedding, and the priors that the hazard network takes from it."""

import argparse
from dataclasses import fields
from pathlib import Path

from hats.knowledge.settings import EmbeddingSettings
from hats.scene.output import refuse_existing, whole_or_nothing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, help="a folder from `hats kg build`")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets model.safetensors and priors.npz")
    parser.add_argument("--overwrite", action="store_true", help="replace those files")
    for declared in fields(EmbeddingSettings):
        parser.add_argument(
            f"--{declared.name.replace('_', '-')}",
            type=type(declared.default),
            default=declared.default,
            choices=declared.metadata["choices"] or None,
            help=f"{declared.metadata['meaning']} (default: %(default)s)",
        )


def run(arguments: argparse.Namespace) -> None:
    settings = EmbeddingSettings(**{each.name: getattr(arguments, each.name) for each in fields(EmbeddingSettings)})
    refuse_existing(arguments.out, arguments.overwrite)

    from hats.knowledge.evaluation import score_links
    from hats.knowledge.graph import CrashGraph
    from hats.knowledge.trained import save_model
    from hats.knowledge.training import train_embedding

    graph = CrashGraph.load(arguments.graph)
    with whole_or_nothing(arguments.out, arguments.overwrite) as draft:
        save_model(model := train_embedding(graph, settings), graph, draft)
    print(score_links(model, graph).summary())
