"""A fitted or a loaded model."""

import functools
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import _native
from . import _frames
from ._call import Call, optional
from ._documents import plain
from ._keywords import takes_flags
from ._result import FORMS, File, Result


class Model(Result):
    """A model of any kind. Its file is the command's own.

    Its methods give the bare number or table. The functions of the same names give the whole `Result`.
    """

    __module__ = "evobayes"

    @functools.cached_property
    def kind(self) -> str:
        """`hmm`, `mixture`, `selection` or `hierarchy`."""
        return str(self.to_dict()["kind"])

    def save(self, path: File) -> None:
        """Writes the model's file, unless the name ends in .csv, .txt, .svg or .html."""
        if Path(path).suffix[1:].lower() in FORMS:
            return super().save(path)
        _native.save(os.path.expanduser(path), self._form("json"))

    @takes_flags("score")
    def score(self, data: Any, **options: Any) -> float:
        """The total log likelihood of a table."""
        result = Call("score").run(Result, {"the model": self, "the data": data}, options, ["json"])
        return float(result.to_dict()["log_likelihood"])

    @takes_flags("infer")
    def infer(self, data: Any, **options: Any) -> Any:
        """The table with the posterior at each row."""
        return self._infer(data, options, ["table"]).table

    @takes_flags("forecast")
    def forecast(self, data: Any = None, **options: Any) -> Any:
        """A table of what comes next, with intervals."""
        inputs = {"the model": self} | optional("the data", data)
        return Call("forecast").run(Result, inputs, options, ["table"]).table

    @takes_flags("sample")
    def sample(self, **options: Any) -> Any:
        """A table drawn from the model."""
        return Call("sample").run(Result, {"the model": self}, options, ["table"]).table

    def _infer(self, data: Any, options: Mapping[str, Any], forms: list[str]) -> Result:
        result = Call("infer").run(Result, {"the model": self, "the data": data}, options, forms)
        # A model of selection has a row for each time and type, and not for each row of the data.
        own = None if self.kind == "selection" else _frames.beside(data, lambda: result._form("table"))
        if own is not None:
            result.table = own
        return result


def load(model: File | Mapping[str, Any]) -> Model:
    """Reads a model's file, or takes the same as a dict."""
    if isinstance(model, Mapping):
        text = _native.read_model("the model", json.dumps(model, default=plain))
    else:
        text = _native.read_model(os.path.expanduser(model), None)
    return Model({"json": text.encode()}, None, [])
