"""Models and scenarios that are given in memory, as the text of their files."""

import json
import os
from collections.abc import Mapping
from typing import Any


class Document(str):
    """The text of a model or a scenario, as opposed to the name of its file."""


def plain(value: Any) -> Any:
    """An array as a list, and a path as its name."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise ValueError(f"a model or a scenario cannot hold {value!r}")


def toml(value: Any) -> str:
    """A scenario that is given as a dict, with each table on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(assignments(value)) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(toml, value)) + "]"
    if isinstance(value, float):
        return str(float(value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | int) else toml(plain(value))


def assignments(table: Mapping[str, Any]) -> list[str]:
    return [f"{toml(str(key))} = {toml(value)}" for key, value in table.items() if value is not None]


def scenario(value: Any) -> Any:
    if isinstance(value, Mapping):
        return Document("\n".join(assignments(value)))
    return Document(value) if isinstance(value, str) and "\n" in value else value
