"""One call of a verb: its inputs, its command line, and the files that it is asked to write."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from .. import _native
from .._feedback import Progress, warn
from . import _frames, _keywords
from ._documents import Document, plain
from ._result import Result

Returned = TypeVar("Returned", bound=Result)

REPORT = "report.html"
#: The forms that each of these keywords may write, by extension.
OUTPUTS = {"output": ["csv", "json", "txt"], "plot": ["svg"], "report": ["html"]}


class Call:
    def __init__(self, verb: str) -> None:
        self.verb = verb
        self.tables: dict[str, _frames.Columns] = {}
        self.documents: dict[str, str] = {}
        self.files: list[str] = []
        self.kind: _frames.Kind | None = None

    def input(self, name: str, value: Any) -> str:
        """The word for an input, which is its path or else the name under which it is held."""
        if isinstance(value, Mapping) and isinstance(value.get("kind"), str):
            value = Document(json.dumps(value, default=plain))
        if isinstance(value, Result):
            self.kind = self.kind or value._kind
            self.documents[name] = value._form("json").decode()
        elif isinstance(value, Document):
            self.documents[name] = str(value)
        elif isinstance(value, str | os.PathLike):
            self.files.append(os.path.expanduser(value))
            return self.files[-1]
        elif kind := _frames.kind_of(value):
            self.kind = self.kind if self.tables else kind
            self.tables[name] = _frames.columns_of(value, name)
        else:
            kinds = "a pandas or polars frame, an array, a dict of columns or a path"
            raise _keywords.KeywordError(f"{name} is of type {type(value).__name__}; give {kinds}")
        return name

    def output(self, keyword: str, value: Any, is_model: bool) -> tuple[Path, str]:
        """The file and its form. What could not be written later is refused now."""
        value = REPORT if keyword == "report" and value is True else value
        if not isinstance(value, str | os.PathLike):
            raise ValueError(f"`{keyword}` is {value!r}, but must be a path")
        path, forms = Path(value).expanduser(), OUTPUTS[keyword]
        form = path.suffix[1:].lower()
        if form not in forms:
            raise ValueError(f"`{keyword}` is {path}, but its name must end in .{' or .'.join(forms)}")
        try:
            _native.save(path, None)
        except (OSError, ValueError) as error:
            raise ValueError(f"`{keyword}`: {error}") from None
        if any(path.resolve() == Path(file).resolve() for file in self.files):
            raise ValueError(f"`{keyword}` is {path}, which is also an input; choose another output")
        return path, "json" if is_model and keyword == "output" else form

    def run(
        self,
        returned: type[Returned],
        inputs: Mapping[str, Any],
        options: Mapping[str, Any],
        forms: Sequence[str] = (),
    ) -> Returned:
        """`forms` are made at once, and the others when they are first wanted."""
        arguments = [self.input(name, value) for name, value in inputs.items()]
        options = {keyword: value for keyword, value in options.items() if value is not None}
        asked = {keyword: options[keyword] for keyword in OUTPUTS if options.get(keyword, False) is not False}
        is_model = returned is not Result
        outputs = [self.output(keyword, value, is_model) for keyword, value in asked.items()]
        words = ["evo", *self.verb.split()]
        for keyword, value in options.items():
            flag = _keywords.find(self.verb, keyword)
            if keyword not in OUTPUTS:
                words += _keywords.words(flag, self.input(f"`{keyword}`", value) if flag.is_file else value)
        wanted = list(dict.fromkeys([*forms, *(form for _, form in outputs)]))
        is_loud = not options.get("quiet")
        try:
            with Progress(is_loud) as progress:
                line, call = [*words, "--", *arguments], self.as_written(arguments, options)
                made, notes, verb = _native.run(line, self.tables, self.documents, wanted, call, progress)
        except ValueError as error:
            if not str(error).startswith("error: "):
                raise
            raise ValueError(_keywords.refusal(str(error), self.verb)) from None
        result = returned(made, self.kind, notes, verb)
        for path, content in [(path, result._form(form)) for path, form in outputs]:
            _native.save(path, content)
        for note in notes if is_loud else []:
            warn(note)
        return result

    def as_written(self, arguments: list[str], options: Mapping[str, Any]) -> str:
        """The call, for the foot of its report."""
        shown = [repr(word) if word in self.files else word.removeprefix("the ") for word in arguments]
        for keyword, value in options.items():
            is_held = f"`{keyword}`" in self.tables | self.documents
            shown.append(f"{keyword}={keyword if is_held else repr(value)}")
        return f"evobayes.{self.verb.replace(' ', '_')}({', '.join(shown)})"


def optional(name: str, value: Any) -> dict[str, Any]:
    return {} if value is None else {name: value}
