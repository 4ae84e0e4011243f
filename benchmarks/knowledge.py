"""Times building the crash graph and asking it, and training beside PyKEEN. Prints rows of path, ours, peer, ratio.

HATS_DATA=DIR python benchmarks/knowledge.py        # DIR/ciss holds a folder for each of 2017 to 2023
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hats.knowledge.facts import TRAIN, VALIDATION, Facts, Vocabulary, split_edges
from hats.knowledge.graph import CrashGraph
from hats.knowledge.ranking import Figures, Scorer, rank
from hats.knowledge.settings import EmbeddingSettings
from hats.knowledge.training import embedding_scorer, train_embedding

PEER, PEER_SECONDS = "TransE", 30


def seconds_of(*words: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "hats", *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def training_row(graph: CrashGraph) -> str:
    """CPU time until ours passes the best validation MRR that the peer reaches. Only ours counts its validations."""
    from knowledge_pykeen import train_peer

    facts = Facts.of(graph, Vocabulary.of(graph))
    split = split_edges(len(facts.heads), seed=0)

    def mrr(scorer: Scorer) -> float:
        return Figures.of(rank(scorer, facts.with_edges(split == VALIDATION), facts)[0]).mrr

    scorer, theirs = train_peer(facts, split, PEER, PEER_SECONDS)
    goal, reached, steps = mrr(scorer), 0.0, 15
    while reached <= goal and steps < 200:
        started, steps = time.process_time(), 2 * steps
        model = train_embedding(graph, EmbeddingSettings(steps=steps))
        ours = time.process_time() - started
        reached = mrr(embedding_scorer(model, facts.with_edges(split == TRAIN)))
    ratio = f"{theirs / ours:.1f}×" if reached > goal else "not reached"
    peer = f"PyKEEN {PEER} {theirs:.0f} s to MRR {goal:.1f}"
    return f"| train the 2021 embedding to the peer's MRR | {ours:.1f} s to MRR {reached:.1f} | {peer} | {ratio} |"


def main() -> None:
    tables = Path(os.environ.get("HATS_DATA", "")) / "ciss"
    if not tables.is_dir():
        print("| the crash graph | not run: needs the CISS tables in $HATS_DATA/ciss | – | – |")
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name, years in (("2021", [2021]), ("2017-2023", range(2017, 2024))):
            took = seconds_of("kg", "build", *(tables / str(year) for year in years), "--out", Path(scratch) / name)
            print(f"| `hats kg build`, CISS {name} | {took:.1f} s | – | – |", flush=True)
        print(f"| `hats kg query` | {seconds_of('kg', 'query', '--mechanism', 'head_on'):.2f} s | – | – |", flush=True)
        if importlib.util.find_spec("pykeen"):
            print(training_row(CrashGraph.load(Path(scratch) / "2021")))
        else:
            print("| train the 2021 embedding | not run: `pip install pykeen` brings its peer | – | – |")


if __name__ == "__main__":
    main()
