"""Parameters, declared once with their meaning, unit and range, for the nodes, the CLI and the manual alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from hats.scene.errors import InputError

T = TypeVar("T")


def setting(
    default: T, meaning: str, unit: str = "", within: tuple[float, float] | None = None, choices: Sequence[str] = ()
) -> T:
    """A field of a `Settings` class. The range and the choices of a tuple apply to each of its items."""
    return field(default=default, metadata={"meaning": meaning, "unit": unit, "within": within, "choices": choices})


@dataclass(frozen=True)
class Settings:
    """A group of parameters that cannot hold a value outside its range."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value: Any = getattr(self, declared.name)
            within, choices, unit = (declared.metadata[key] for key in ("within", "choices", "unit"))
            for item in value if isinstance(value, tuple) else (value,):
                if within and not within[0] <= item <= within[1]:
                    allowed = f"{within[0]:g} to {within[1]:g} {unit}".strip()
                    raise InputError(f"parameter {declared.name} is {value}, outside its range of {allowed}")
                if choices and item not in choices:
                    raise InputError(f"parameter {declared.name} is {value!r}; choose from {', '.join(choices)}")
