"""What crashes of a kind have cost. Light enough for the nodes: it needs the standard library only."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from hats.scene.errors import InputError
from hats.weights import SHIPPED

FORMAT_VERSION = 1
SHIPPED_TABLE = SHIPPED / "knowledge-evidence.json"
TABLE_FILE = "evidence.json"  # in a graph's folder
ANY = "any"
SERIOUS = 3  # on the Abbreviated Injury Scale, which runs from 0 to 6
ENOUGH_CRASHES = 100  # of known injury level, for a share to be quoted without a warning

CLASS_OF_TRACK = {"pedestrian": "person", "trailer": "truck"}
UNPROTECTED = ("person", "rider", "bicycle", "motorcycle")  # CISS's injury levels leave their injuries out
WORDING = {
    "control": "tow-away crashes at a light or sign",
    "edge_proximity": "tow-away crashes into a kerb, ditch or barrier",
    "fixed_object_near_edge": "tow-away crashes into a pole or tree",
    "rear_end": "rear-end tow-away crashes",
    "sideswipe": "sideswipe tow-away crashes",
    "head_on": "head-on tow-away crashes",
    "intersection": "tow-away crashes of a turning vehicle",
    "cross_traffic_conflict": "tow-away crashes of crossing paths",
}


@dataclass(frozen=True)
class Injuries:
    """The worst injury in each crash of one kind. Shares are weighted by case, and run from 0 to 1."""

    crashes: int  # in the sample
    known: int  # those of them whose injury level is known
    shares: list[float]  # of levels 0 to 6, among the known; empty where none is
    serious_error: float  # the standard error of `serious`
    injured_level_unknown: float  # share of all
    unknown: float  # share of all, where it is not known whether anyone was hurt

    @property
    def serious(self) -> float:
        return sum(self.shares[SERIOUS:])


NO_CRASHES = Injuries(0, 0, [], 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class EvidenceTable:
    years: list[int]
    levels: list[str]  # the names of injury levels 0 to 6
    definitions: dict[str, str]  # of each mechanism, class and light, in CISS's terms
    rows: dict[tuple[str, ...], Injuries]  # by mechanism, class and light; kinds with no crash are absent

    @property
    def period(self) -> str:
        first, last = self.years[0], self.years[-1]
        unbroken = len(self.years) == last - first + 1 > 1
        return f"{first}-{last}" if unbroken else ", ".join(map(str, self.years))

    def save(self, path: Path) -> None:
        rows = {"/".join(kind): list(asdict(injuries).values()) for kind, injuries in self.rows.items()}
        path.write_text(json.dumps({"format_version": FORMAT_VERSION, **vars(self), "rows": rows}) + "\n")

    @staticmethod
    def load(path: Path = SHIPPED_TABLE) -> "EvidenceTable":
        try:
            stored = json.loads(path.read_bytes())
            if (version := stored.pop("format_version")) != FORMAT_VERSION:
                raise ValueError(f"its format is version {version}, not {FORMAT_VERSION}")
            rows = {tuple(kind.split("/")): Injuries(*values) for kind, values in stored.pop("rows").items()}
            return EvidenceTable(**stored, rows=rows)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is not a whole evidence table ({error}): build it again") from error


@cache
def _shipped() -> EvidenceTable:
    return EvidenceTable.load()


@cache
def evidence_for(mechanism: str, label: str | None = None) -> str:
    """One line for a hazard. `label` is an entity's or a track's class, and narrows it where the sample allows."""
    label = CLASS_OF_TRACK.get(label or ANY, label or ANY)
    if label in UNPROTECTED:
        return "no figure: the crash records grade injuries to car occupants only, not to people walking or riding"
    table, kind = _shipped(), WORDING[mechanism]
    injuries = table.rows.get((mechanism, label, ANY), NO_CRASHES)
    if label in ("truck", "bus") and injuries.known >= ENOUGH_CRASHES:
        kind += f" involving a {label}"
    else:  # nearly every sampled crash has a car, and the mechanism already names the roadside's classes
        injuries = table.rows[mechanism, ANY, ANY]
    return f"in {kind}, {injuries.serious:.1%} had a serious injury (US, {table.period}, n={injuries.known})"
