"""Tallies the evidence table from a graph, by following its bridges back to the crashes."""

from itertools import product

import numpy as np
import pandas as pd

from hats.knowledge.contract import load_contract
from hats.knowledge.evidence import ANY, SERIOUS, EvidenceTable, Injuries
from hats.knowledge.graph import CrashGraph

INJURED_LEVEL_UNKNOWN, UNKNOWN = 7, 8  # after the seven levels


def tally_evidence(graph: CrashGraph) -> EvidenceTable:
    contract, nodes = load_contract(), graph.nodes
    crashes = nodes.index[nodes.type == "CRASH"]
    worst = graph.pairs("MostSevereInjuryInCrash").set_index("head")["tail"].reindex(crashes)
    level, code = worst.map(nodes.severity), worst.map(nodes.code)
    outcomes = level.mask(code == "9", INJURED_LEVEL_UNKNOWN).fillna(UNKNOWN).to_numpy(int)
    weights = nodes.weight[crashes].to_numpy()

    defining: dict[str, dict[str, list[tuple[str, str]]]] = {"MECHANISM": {}, "CITYSCAPES": {}}
    for bridge in contract.bridges:
        if bridge.match == "defines":
            defining[bridge.type].setdefault(bridge.name, []).append((bridge.code_type, bridge.code))
    defining["light"] = {name: [("LIGHTCOND", code) for code in codes] for name, codes in contract.lights.items()}

    crashes_with = _crashes_by_code(graph)
    selections = [
        {ANY: np.ones(len(crashes), bool)}
        | {
            name: crashes.isin([c for code in codes for c in crashes_with.get(code, ())])
            for name, codes in axis.items()
        }
        for axis in defining.values()
    ]
    rows: dict[tuple[str, ...], Injuries] = {}
    for (mechanism, of_mechanism), (label, of_class), (light, in_light) in product(*(s.items() for s in selections)):
        if (chosen := of_mechanism & of_class & in_light).any():
            rows[mechanism, label, light] = _injuries(outcomes[chosen], weights[chosen])
    definitions = {
        name: "; ".join(f"{contract.codes[kind].labels[code]} ({kind} {code})" for kind, code in codes)
        for axis in defining.values()
        for name, codes in axis.items()
    }
    injury = contract.codes["CAIS"]
    return EvidenceTable(graph.years, [injury.labels[code] for code in injury.known], definitions, rows)


def _crashes_by_code(graph: CrashGraph) -> dict[tuple[str, str], list[int]]:
    """For each code, the crashes that have it themselves or through one of their vehicles."""
    nodes, involved = graph.nodes, graph.pairs("VehicleInvolved")
    crash_of = np.where(nodes.type == "CRASH", nodes.index, -1)
    crash_of[involved["tail"]] = involved["head"]
    edges = graph.edges[graph.edges.relation.isin(list(load_contract().structural))]
    links = pd.DataFrame({"crash": crash_of[edges["head"]], "code": edges["tail"].to_numpy()})
    links = links[(links.crash >= 0) & (nodes.level != "record").to_numpy()[links.code]]
    return {(nodes.type[code], nodes.code[code]): crashes.tolist() for code, crashes in links.groupby("code").crash}


def _injuries(outcomes: np.ndarray, weights: np.ndarray) -> Injuries:
    known = outcomes < INJURED_LEVEL_UNKNOWN
    totals = np.bincount(outcomes, weights, UNKNOWN + 1)
    shares, error = np.empty(0), 0.0
    if known.any():
        shares = totals[:INJURED_LEVEL_UNKNOWN] / weights[known].sum()
        residuals = weights[known] * ((outcomes[known] >= SERIOUS) - shares[SERIOUS:].sum())
        error = float(np.linalg.norm(residuals) / weights[known].sum())  # of a ratio, linearised
    injured, unknown = (totals[INJURED_LEVEL_UNKNOWN:] / totals.sum()).round(5).tolist()
    return Injuries(len(outcomes), int(known.sum()), shares.round(5).tolist(), round(error, 5), injured, unknown)
