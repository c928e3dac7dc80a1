"""The command's verbs as functions.

`data` is a pandas or polars frame, an array, a dict of columns or a path. A `scenario` is a path, the text
of its file, or the same as a dict.
"""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from .. import _native
from .._feedback import EvoWarning as EvoWarning
from . import _documents, _frames
from ._call import Call, optional
from ._keywords import takes_flags
from ._model import Model as Model
from ._model import load as load
from ._result import ALL_FORMS, File
from ._result import Result as Result

Document: TypeAlias = File | Mapping[str, Any]


@takes_flags("fit hmm")
def fit_hmm(data: Any, **options: Any) -> Model:
    return Call("fit hmm").run(Model, {"the data": data}, options, ALL_FORMS)


@takes_flags("fit mixture")
def fit_mixture(data: Any, **options: Any) -> Model:
    return Call("fit mixture").run(Model, {"the data": data}, options, ALL_FORMS)


@takes_flags("fit selection")
def fit_selection(data: Any, **options: Any) -> Model:
    return Call("fit selection").run(Model, {"the data": data}, options, ["json"])


@takes_flags("fit loci")
def fit_loci(data: Any, **options: Any) -> Result:
    return Call("fit loci").run(Result, {"the data": data}, options)


@takes_flags("fit hierarchy")
def fit_hierarchy(data: Any, **options: Any) -> Model:
    return Call("fit hierarchy").run(Model, {"the data": data}, options, ALL_FORMS)


@takes_flags("score")
def score(model: Model | Document, data: Any, **options: Any) -> Result:
    return Call("score").run(Result, {"the model": model, "the data": data}, options)


@takes_flags("infer")
def infer(model: Model | Document, data: Any, **options: Any) -> Result:
    return (model if isinstance(model, Model) else load(model))._infer(data, options, [])


@takes_flags("forecast")
def forecast(model: Model | Document, data: Any = None, **options: Any) -> Result:
    return Call("forecast").run(Result, {"the model": model} | optional("the data", data), options)


@takes_flags("sample")
def sample(model: Model | Document, **options: Any) -> Result:
    return Call("sample").run(Result, {"the model": model}, options)


@takes_flags("price")
def price(data: Any, **options: Any) -> Result:
    return Call("price").run(Result, {"the data": data}, options)


@takes_flags("simulate")
def simulate(scenario: Document, **options: Any) -> Result:
    return Call("simulate").run(Result, {"the scenario": _documents.scenario(scenario)}, options)


@takes_flags("compare")
def compare(*scenarios: Document, **options: Any) -> Result:
    inputs = {f"scenario {place}": _documents.scenario(one) for place, one in enumerate(scenarios, 1)}
    return Call("compare").run(Result, inputs, options)


@takes_flags("demo")
def demo(topic: str | None = None, **options: Any) -> Result:
    return Call("demo").run(Result, optional("the topic", topic), options, ALL_FORMS)


def example(name: str) -> Any:
    """One of the files that `evo example` lists: CSV as a frame, a `Model`, or else its text."""
    file, text = _native.example(name)
    if file.endswith(".json"):
        return Model({"json": text.encode()}, None, [])
    if file.endswith(".csv"):
        return _frames.frame(_native.read_csv(re.sub(r"\bNA\b", "", text).encode()), None)
    return text
