"""The shipped models."""

from pathlib import Path

SHIPPED = Path(__file__).parent


def weights_named(name: str, kind: str) -> Path:
    """The file that a setting names, which is a path or `builtin`."""
    return SHIPPED / f"{kind}.safetensors" if name == "builtin" else Path(name).expanduser()
