"""contract.yaml as typed values. Codes are text throughout, since some are letters."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml


@dataclass(frozen=True)
class RecordType:
    table: str
    key: list[str]
    literals: dict[str, str]  # property → column


@dataclass(frozen=True)
class CodeType:
    table: str
    level: str
    labels: dict[str, str]
    unknown: tuple[str, ...] = ()

    @property
    def known(self) -> list[str]:
        return [code for code in self.labels if code not in self.unknown]


@dataclass(frozen=True)
class Relation:
    head: str
    tail: str
    table: str
    tail_key: list[str] | None = None  # where it is not the tail's own key
    plane: str | None = None  # the column of that qualifier
    keep_unknown: bool = False


@dataclass(frozen=True)
class Causality:
    roles: dict[str, str]
    implicates_itself: list[str]
    implicates_other_vehicle: list[str]
    implicates_entity: list[str]
    moving_entities: list[str]


@dataclass(frozen=True)
class Bridge:
    code_type: str
    code: str
    type: str
    name: str
    match: str  # defines or related


@dataclass(frozen=True)
class Contract:
    records: dict[str, RecordType]
    codes: dict[str, CodeType]
    severity_groups: list[str]
    structural: dict[str, Relation]
    causal: Causality
    bridges: list[Bridge]
    lights: dict[str, list[str]]
    pre_crash: list[str]  # relations


class _CodesAsText(yaml.SafeLoader):
    pass


_CodesAsText.add_constructor("tag:yaml.org,2002:int", lambda _, node: node.value)


@cache
def load_contract() -> Contract:
    declared = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), _CodesAsText)
    table_of = {name: entry["table"] for name, entry in (declared["records"] | declared["codes"]).items()}
    return Contract(
        records={name: RecordType(**entry) for name, entry in declared["records"].items()},
        codes={name: CodeType(**entry) for name, entry in declared["codes"].items()},
        severity_groups=declared["severity_groups"],
        structural={
            name: Relation(**{"table": table_of[entry["tail"]], **entry})
            for name, entry in declared["structural"].items()
        },
        causal=Causality(**declared["causal"]),
        bridges=[
            Bridge(code_type, code, bridge_type, name, match)
            for bridge_type, names in declared["bridges"].items()
            for name, matches in names.items()
            for match, code_types in matches.items()
            for code_type, codes in code_types.items()
            for code in codes
        ],
        lights=declared["lights"],
        pre_crash=declared["pre_crash"],
    )
