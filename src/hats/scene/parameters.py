"""Parameter files, as ROS writes them and as people type them, to `Settings` classes."""

import difflib
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import yaml

from hats.scene.errors import InputError
from hats.scene.settings import Settings

S = TypeVar("S", bound=Settings)
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_VEHICLE_INFO = ("wheel_base", "front_overhang", "rear_overhang", "wheel_tread", "left_overhang", "right_overhang")


def plain_name(name: str) -> str:
    """`Ego-Length`, `egoLength` and `ego length` are all `ego_length`."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


def read_parameters(path: Path | str) -> dict[str, Any]:
    """A file's values by name, as text or lists of text, which `settings_of` gives their types.

    The file may be flat, or have sections for nodes with `ros__parameters`. A node's own section wins over `/**`.
    """
    text = Path(path).expanduser().read_text("utf-8-sig", errors="replace").expandtabs(4).replace("\xa0", " ")
    try:
        # Nodes, not values: YAML's own typing would make 010 eight and `no` false before the parameter is known.
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise InputError(f"{path}, line {line}: {error.problem}; write each parameter as `name: value`") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} is not a YAML file in UTF-8") from None
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} holds no parameters; write each as `name: value`, with a space after the colon")
    shared: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for for_all, name, value in _entries(root, path, set(), for_all=False):
        section = shared if for_all else own
        if section.setdefault(name, value) != value:
            raise InputError(f"{path} sets {name} to both {section[name]} and {value}; keep one")
    return {name: value for name, value in (shared | own).items() if value is not None}


def _entries(
    node: yaml.MappingNode, path: Path | str, seen: set[int], for_all: bool
) -> Iterator[tuple[bool, str, Any]]:
    if id(node) in seen:  # an alias, whose values are already in
        return
    seen.add(id(node))
    for key, value in node.value:
        name = plain_name(_text(key, path))
        if isinstance(value, yaml.MappingNode) and name.endswith("_table"):
            yield for_all, name, [f"{_text(left, path)}={_text(right, path)}" for left, right in value.value]
        elif isinstance(value, yaml.MappingNode):
            yield from _entries(value, path, seen, for_all or name.endswith("**"))
        elif isinstance(value, yaml.SequenceNode):
            yield for_all, name, [_text(item, path) for item in value.value]
        elif name == "ros__parameters" and value.value:
            raise InputError(
                f"{path}, line {value.start_mark.line + 1}: write `name: value`, with a space after the colon"
            )
        else:
            yield for_all, name, None if value.tag.endswith(":null") else value.value


def _text(node: yaml.Node, path: Path | str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise InputError(f"{path}, line {node.start_mark.line + 1}: a plain value was expected here")
    return node.value


def check_names(names: Iterable[str], known: Collection[str], source: str, warn: Callable[[str], None]) -> None:
    """Refuses a misspelt name, which would leave a default in force. Any other may be meant for another node."""
    for name in names:
        if name not in known and name != "use_sim_time":
            if meant := difflib.get_close_matches(name, known, 1, cutoff=0.85):
                raise InputError(f"{source}: there is no parameter {name}; did you mean {meant[0]}?")
            warn(f"{source}: HATS has no parameter {name}")


def settings_of(kind: type[S], values: Mapping[str, Any]) -> S:
    """The settings that `values` gives, with defaults for the rest. Names of other groups are passed over."""
    return kind(**typed_values(kind, values))


def typed_values(kind: type[Settings], values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `values` that belong to `kind`, each as its field's type."""
    hints = get_type_hints(kind)
    return {
        field.name: _typed(field.name, values[field.name], hints[field.name], field.metadata)
        for field in fields(kind)
        if field.name in values
    }


def _typed(name: str, value: Any, kind: Any, about: Mapping[str, Any]) -> Any:
    if get_origin(kind) is tuple:
        items = re.split("[,;]", value.strip().strip("[]")) if isinstance(value, str) else value
        items = [item.strip(" '\"") if isinstance(item, str) else item for item in _listed(items)]
        return tuple(_typed(name, item, get_args(kind)[0], about) for item in items if item != "")
    if isinstance(value, list | tuple):
        raise InputError(f"parameter {name} takes one value, not the list {value}")
    text = str(value).strip()
    if kind is str:
        return next((choice for choice in about["choices"] if plain_name(choice) == plain_name(text)), text)
    if kind is bool:
        if text.lower() not in _TRUTH:
            raise InputError(f"parameter {name} is {text!r}; write true or false")
        return _TRUTH[text.lower()]
    number = _number(name, text, about["unit"])
    if kind is int and not number.is_integer():
        raise InputError(f"parameter {name} is {text}; write a whole number")
    return kind(number)


def _listed(value: Any) -> list:
    return list(value) if hasattr(value, "__iter__") else [value]


def _number(name: str, text: str, unit: str) -> float:
    digits = text.removesuffix(unit).strip().replace("−", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
        raise InputError(f"parameter {name} is {text}, which reads two ways; write a decimal point, or no separator")
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"parameter {name} is {text!r}; write a number{f' in {unit}' if unit else ''}")
    return number


def read_vehicle_info(path: Path | str) -> dict[str, float]:
    """The `EgoBody` parameters from Autoware's `vehicle_info.param.yaml`, whose `base_link` is the rear axle."""
    values = read_parameters(path)
    needed = (*_VEHICLE_INFO, "vehicle_height")
    if missing := [name for name in needed if name not in values]:
        raise InputError(f"{path} is not Autoware's vehicle_info.param.yaml: it lacks {', '.join(missing)}")
    base, front, rear, tread, left, right, height = (_number(name, str(values[name]), "m") for name in needed)
    return {
        "ego_length": rear + base + front,
        "ego_width": left + tread + right,
        "ego_height": height,
        "ego_offset": (base + front - rear) / 2,
    }
