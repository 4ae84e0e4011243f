"""Drives to a folder of models."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from hats.explain.anomalies import frequencies_of
from hats.explain.blame_training import fit_weights
from hats.explain.examples import Examples
from hats.explain.paper_training import fit_classifiers, sample_chains
from hats.explain.settings import PAPER_METHODS
from hats.explain.storage import Model, save_classifiers, save_model
from hats.scene.errors import InputError


def train(drives: Sequence[Examples], folder: Path) -> list[str]:
    """Writes the default method's model, and each of the paper's that there is data for. Returns the latter."""
    bags = [bag for drive in drives for bag in drive.bags]
    if not any(bag.roles for bag in bags):
        raise InputError("the drives have nothing to learn from: they need seconds of tracks, with road users ahead")
    counts = np.sum([drive.pattern_counts for drive in drives], axis=0)
    sightings = np.sum([drive.sightings for drive in drives], axis=0)
    folder.mkdir(parents=True, exist_ok=True)
    chains, calculi = sample_chains(drives), max(drive.calculi for drive in drives)
    trained = []
    with tqdm(total=1 + len(PAPER_METHODS), desc="fitting", unit="model") as progress:
        save_model(Model(fit_weights(bags), frequencies_of(counts, sightings)), folder)
        for method in PAPER_METHODS:
            progress.update()
            try:
                save_classifiers(fit_classifiers(method, chains, calculi), method, folder)
                trained.append(method)
            except InputError as error:
                logging.getLogger("hats").warning("%s, and is left out", error)
        progress.update()
    return trained
