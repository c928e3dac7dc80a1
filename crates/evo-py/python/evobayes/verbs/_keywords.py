"""The command's flags as keywords. Their names, defaults, checks and help are the command's own."""

import datetime
import difflib
import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from .. import _native
from ._documents import toml

Function = TypeVar("Function", bound=Callable[..., Any])


class KeywordError(ValueError, TypeError):
    """Bad input, of the kind for which Python itself raises a `TypeError`."""


@functools.cache
def flags(verb: str) -> dict[str, _native.Flag]:
    """A result has every form, so there is no `format`."""
    return {flag.keyword: flag for flag in _native.describe(verb)[1] if flag.long != "format"}


def find(verb: str, keyword: str) -> _native.Flag:
    known = flags(verb)
    if flag := known.get(keyword) or known.get(f"{keyword}_"):
        return flag
    nearest = difflib.get_close_matches(keyword, known, 1)
    advice = f"did you mean `{nearest[0]}`?" if nearest else f"it has {', '.join(known)}"
    raise KeywordError(f"{verb.replace(' ', '_')} has no keyword `{keyword}`; {advice}")


def words(flag: _native.Flag, value: Any) -> list[str]:
    """One keyword on a command line."""
    if flag.value is None:
        if not isinstance(value, bool | np.bool_):
            raise ValueError(f"`{flag.keyword}` is {value!r}, but must be True or False")
        return [f"--{flag.long}"] * bool(value)
    if isinstance(value, range) and not flag.is_repeated:
        if value.step != 1 or not value:
            raise ValueError(f"`{flag.keyword}` is {value}, but must be a range in steps of 1, and not empty")
        texts = [f"{value[0]}..{value[-1]}"]
    elif isinstance(value, Mapping):
        texts = [text for key, values in value.items() for text in pairs(flag.value, spelt(key), values)]
    else:
        texts = [spelt(one) for one in several(value)]
    return [f"--{flag.long}={text}" for text in (texts if flag.is_repeated else [",".join(texts)])]


def pairs(form: str, key: str, value: Any) -> list[str]:
    """One entry of a dict, in the form that the flag's help shows. A `KEY` is a scenario's."""
    if form.startswith("KEY="):
        values = several(value) if form == "KEY=RANGE" else [value]
        return [f"{key}={','.join(one if isinstance(one, str) else toml(one) for one in values)}"]
    joint = "=" if "=" in form else ":"
    return [key if one is None else f"{key}{joint}{spelt(one)}" for one in several(value)]


def several(value: Any) -> Iterable[Any]:
    is_one = isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
    return [value] if is_one else value


def spelt(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    return str(value)


def reworded(message: str, verb: str) -> str:
    """A text of the command's parser, with each flag as its keyword."""
    keywords = {flag.long: flag.keyword for flag in flags(verb).values()}

    def keyword(match: re.Match[str]) -> str:
        return f"`{keywords[match[2]]}`" if match[2] in keywords else match[0]

    return re.sub(r"(['`]?)--([a-z][a-z-]*)(?: <[^>]*>)?\1", keyword, message)


def refusal(message: str, verb: str) -> str:
    cause = re.split(r"\n\n(?:Usage:|For more)", message.removeprefix("error: "))[0]
    return reworded(" ".join(cause.split()), verb).replace("argument", "keyword")


def default(flag: _native.Flag) -> object:
    if flag.is_required:
        return inspect.Parameter.empty
    if flag.value is None:
        return False
    if flag.default and re.fullmatch(r"[\d.]+", flag.default):
        return float(flag.default) if "." in flag.default else int(flag.default)
    return flag.default


def takes_flags(verb: str) -> Callable[[Function], Function]:
    """Shows the verb's flags in a function's signature and help, in place of its `**options`."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        parameters = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        lines = [inspect.getdoc(function) or f"{_native.describe(verb)[0]}.", "", "Keywords", "--------"]
        for keyword, flag in flags(verb).items():
            parameters.append(
                inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=default(flag))
            )
            value = "bool" if flag.value is None else " | ".join(flag.choices) or flag.value
            text = textwrap.fill(reworded(flag.help, verb), 96)
            lines += [f"{keyword} : {value}", textwrap.indent(text, "    ")]
        function.__dict__["__signature__"] = signature.replace(parameters=parameters)
        function.__doc__ = "\n".join(lines)
        return function

    return decorate
