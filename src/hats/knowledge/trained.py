"""The folder that training leaves: the model, tied to the graph that it was trained on, and its priors."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from hats.knowledge.contract import load_contract
from hats.knowledge.embedding import Embedding
from hats.knowledge.facts import Facts, Vocabulary
from hats.knowledge.graph import CrashGraph
from hats.knowledge.priors import Priors
from hats.knowledge.settings import EmbeddingSettings
from hats.scene.classes import ENTITY_CLASSES, MECHANISMS
from hats.scene.errors import InputError

FORMAT_VERSION = "1"
MODEL_FILE, PRIORS_FILE = "model.safetensors", "priors.npz"


def save_model(model: Embedding, graph: CrashGraph, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    metadata = {
        "format_version": FORMAT_VERSION,
        "graph": graph.fingerprint(),
        "settings": json.dumps(asdict(model.settings)),
        "vocabulary": json.dumps(asdict(model.vocabulary)),
    }
    (folder / MODEL_FILE).write_bytes(save(model.state_dict(), metadata))
    priors_of(model, graph).save(folder / PRIORS_FILE)


def load_model(folder: Path, graph: CrashGraph) -> Embedding:
    """Refuses any other graph than the model's own, whose test edges it might have been trained on."""
    path = folder / MODEL_FILE
    if not path.is_file():
        raise InputError(f"{folder} has no {MODEL_FILE}: make one with `hats train knowledge`")
    try:
        with safe_open(path, "pt") as file:
            stored = file.metadata()
        if stored["format_version"] != FORMAT_VERSION:
            raise ValueError(f"its format is version {stored['format_version']}, not {FORMAT_VERSION}")
        if stored["graph"] != graph.fingerprint():
            raise InputError(f"{folder} was trained on another graph, so this one's test edges are no fair test of it")
        vocabulary = Vocabulary(**json.loads(stored["vocabulary"]))
        model = Embedding(vocabulary, EmbeddingSettings(**json.loads(stored["settings"])))
        model.load_state_dict(load_file(path))
    except (SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is not a whole model of the crash graph: {str(error)[:160]}") from error
    return model


@torch.no_grad()
def priors_of(model: Embedding, graph: CrashGraph) -> Priors:
    facts, contract = Facts.of(graph, model.vocabulary), load_contract()
    codes = np.flatnonzero(~facts.is_record)
    between_codes = ~(facts.is_record[facts.heads] | facts.is_record[facts.tails])  # all that a code hears
    vectors = model.encode(facts.part(codes, between_codes)).numpy()
    vectors -= vectors.mean(axis=0)  # what all share would make every cosine alike
    vectors /= np.sqrt(np.mean(vectors**2, axis=1, keepdims=True))
    row_of = {name: row for row, name in enumerate(graph.nodes.id[codes])}

    def rows(node_type: str, names: Sequence[str]) -> np.ndarray:
        return vectors[[row_of[node] for name in names if (node := f"{node_type}:{name}") in row_of]]

    groups = {group: rows(group, contract.codes[group].known) for group in contract.severity_groups}
    return Priors(rows("CITYSCAPES", ENTITY_CLASSES), rows("MECHANISM", MECHANISMS), groups)
