"""What a verb returns."""

import functools
import html
import json
import os
from pathlib import Path
from typing import Any, TypeAlias

from .. import _native
from . import _frames

File: TypeAlias = str | os.PathLike[str]

#: Each is also the extension of its file.
FORMS = ["json", "csv", "txt", "svg", "html"]
ALL_FORMS = [*FORMS, "table"]
#: One that the result lacks is the reason, as a `str`.
Form: TypeAlias = bytes | _frames.Columns | str


class Result:
    """A verb's result, in all the forms that the command can give. A notebook shows its report."""

    __module__ = "evobayes"

    def __init__(
        self,
        forms: dict[str, Form],
        kind: _frames.Kind | None,
        notes: list[str],
        verb: _native.Finished | None = None,
    ) -> None:
        self._forms, self._kind, self._verb = forms, kind, verb
        #: The warnings that were given, or that `quiet` held back.
        self.notes = notes
        self._make([])

    def _make(self, names: list[str]) -> None:
        """Makes those that are not yet made. With the last of all, the verb and its data are let go."""
        verb, lacking = self._verb, [name for name in names if name not in self._forms]
        if verb and lacking:
            self._forms.update(verb.forms(lacking))
        if len(self._forms) == len(ALL_FORMS):
            self._verb = None

    def _form(self, name: str) -> Any:
        self._make([name])
        form = self._forms.get(name, "a model that was loaded has only its JSON")
        if isinstance(form, str):
            raise ValueError(form.partition(";")[0])
        return form

    def __getstate__(self) -> dict[str, Any]:
        self._make(ALL_FORMS)
        return self.__dict__

    def to_dict(self) -> dict[str, Any]:
        """All of the result: the verb's JSON."""
        content: dict[str, Any] = json.loads(self._form("json"))
        return content

    @functools.cached_property
    def table(self) -> Any:
        """The verb's CSV, as a frame of the kind that it was given. For arrays it is a dict of them."""
        return _frames.frame(self._form("table"), self._kind)

    def save(self, path: File) -> None:
        """Writes the form that the name ends in: .json, .csv, .txt, .svg for the plot, or .html."""
        form = Path(path).suffix[1:].lower()
        if form not in FORMS:
            raise ValueError(f"cannot tell what to write to {path}; end its name in .{', .'.join(FORMS)}")
        _native.save(os.path.expanduser(path), self._form(form))

    def __repr__(self) -> str:
        self._make(["txt"])
        return str(self._form("txt" if "txt" in self._forms else "json").decode().rstrip())

    def _repr_html_(self) -> str | None:
        self._make(["html"])
        page = self._forms.get("html")
        if not isinstance(page, bytes):
            return None
        # In a frame, the page's styles cannot reach the notebook.
        style = "width: 100%; height: 42em; border: 0; resize: vertical"
        return (
            f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(page.decode())}"></iframe>'
        )
