"""Frames of each kind, as the columns that their files would hold, and back."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _native

Kind: TypeAlias = Literal["pandas", "polars", "dict"]
#: Numbers, or a code for each row with the labels. A negative code is a missing value.
Column: TypeAlias = NDArray[Any] | tuple[NDArray[Any], list[str]]
Columns: TypeAlias = list[tuple[str, Column]]

LARGEST_EXACT = 2**53
DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?|")


def is_from(library: str, value: object, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def kind_of(data: object) -> Kind | None:
    if is_from("pandas", data, "DataFrame", "Series"):
        return "pandas"
    if is_from("polars", data, "DataFrame", "LazyFrame", "Series"):
        return "polars"
    return "dict" if isinstance(data, Mapping | np.ndarray | list | tuple) else None


def columns_of(data: Any, name: str) -> Columns:
    columns = []
    for label, values in named_columns(data, name):
        try:
            cells = column(values)
            if isinstance(cells, tuple):
                "".join(cells[1]).encode()  # Half of a surrogate pair is no text.
            columns.append((label, cells))
        except Exception as error:  # Each library has classes of its own for a cell that it cannot write.
            raise ValueError(f"{name}, column `{label}`: {error}") from error
    return columns


def named_columns(data: Any, name: str) -> list[tuple[str, Any]]:
    if kind_of(data) == "pandas":
        index = data.index
        levels = [index.get_level_values(level) for level in range(index.nlevels)]
        # Whole numbers without a name only count the rows, and `set_index(drop=False)` repeats a column.
        own = list(data.items()) if data.ndim == 2 else [(data.name or "x0", data)]
        taken = {label for label, _ in own}
        levels = [one for one in levels if one.name not in taken and (one.name or one.dtype.kind not in "iu")]
        return [(str(one.name or ""), one) for one in levels] + [(str(label), one) for label, one in own]
    if kind_of(data) == "polars":
        frame = data.to_frame() if is_from("polars", data, "Series") else data.lazy().collect()
        return [(one.name or "x0", one) for one in frame.get_columns()]
    if isinstance(data, Mapping):
        return [(str(label), values) for label, values in data.items()]
    array = data if np.ma.isMaskedArray(data) else np.asarray(data)
    if array.dtype.names:
        return [(label, array[label]) for label in array.dtype.names]
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} has {array.ndim} dimensions; give rows by columns")
    return [(f"x{place}", values) for place, values in enumerate(np.atleast_2d(array.T))]


def column(values: Any) -> Column:
    if is_from("pandas", values, "Series", "Index"):
        return pandas_column(values)
    if is_from("polars", values, "Series"):
        return polars_column(values)
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError("it must have one value for each row")
    if np.ma.is_masked(values):
        return column(values.astype(float).filled(np.nan)) if is_exact(array) else text(values.tolist())
    if is_exact(array):
        return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, "A")
    if array.dtype.kind == "M":
        times, codes = np.unique(array, return_inverse=True)
        labels = np.where(np.isnat(times), "", np.datetime_as_string(times, unit="auto"))
        return codes.astype(np.int64), labels.tolist()
    return text(values)


def is_exact(values: Any) -> bool:
    """Whether these are numbers that floats can hold. Longer ones are identifiers."""
    if values.dtype.kind in "iu" and len(values):
        return bool(-LARGEST_EXACT <= values.min() and values.max() <= LARGEST_EXACT)
    return bool(values.dtype.kind == "f")


def text(values: Iterable[object]) -> Column:
    def label(value: object) -> str:
        is_missing = value is None or (isinstance(value, float) and value != value)
        return "" if is_missing else value.decode() if isinstance(value, bytes) else str(value)

    places: dict[str, int] = {}
    codes = [places.setdefault(label(value), len(places)) for value in values]
    return np.array(codes, np.int64), list(places)


def pandas_column(values: Any) -> Column:
    if values.dtype.kind == "f" or (values.dtype.kind in "iu" and is_exact(values.dropna())):
        is_single = values.dtype.kind == "f" and getattr(values.dtype, "itemsize", 8) == 4
        return column(values.to_numpy(np.float32 if is_single else np.float64, na_value=np.nan))
    places: Any = slice(None)
    if values.dtype == object or getattr(values.dtype, "storage", None) == "python":
        objects = np.asarray(values.array)
        rows, places = _native.repeats(objects)
        values = sys.modules["pandas"].Index(objects[rows], object, tupleize_cols=False)
    codes, labels = values.factorize()
    return codes.astype(np.int64, copy=False)[places], labels.astype(str).tolist()


def polars_column(values: Any) -> Column:
    polars = sys.modules["polars"]
    if values.dtype.is_float() or (values.dtype.is_integer() and is_exact(values.drop_nulls().to_numpy())):
        return column(values.to_numpy())
    values = values.cast(polars.String)
    labels = values.drop_nulls().unique(maintain_order=True)
    codes = values.cast(polars.Enum(labels)).to_physical().cast(polars.Int64).fill_null(-1)
    return codes.to_numpy(), labels.to_list()


def array(column: Column) -> NDArray[Any]:
    if isinstance(column, np.ndarray):
        return column
    codes, labels = column
    if all(map(DATE.fullmatch, labels)):
        try:
            dates: NDArray[Any] = np.array(labels, "datetime64[us]")[codes]
            return dates
        except ValueError:  # Such as a 13th month.
            pass
    texts: NDArray[Any] = np.array([label or None for label in labels], object)[codes]
    return texts


def frame(made: Columns, kind: Kind | None) -> Any:
    """Without a kind, it is pandas' if that is installed."""
    columns = {name: array(column) for name, column in made}
    if kind == "polars":
        polars = import_module("polars")
        cells = {name: one.tolist() if one.dtype == object else one for name, one in columns.items()}
        return polars.DataFrame(cells, nan_to_null=True)
    if kind == "pandas" or (kind is None and find_spec("pandas")):
        return import_module("pandas").DataFrame(columns, copy=False)
    return columns


def beside(data: Any, made: Callable[[], Columns]) -> Any:
    """The caller's own frame, with the columns that a result adds to it, if it has all its rows."""
    if is_from("pandas", data, "DataFrame"):
        added = frame(made()[len(named_columns(data, "")) :], "dict")
        is_whole = all(len(one) == len(data) for one in added.values())
        return data.assign(**added) if is_whole else None
    if is_from("polars", data, "DataFrame"):
        added = frame(made()[data.width :], "polars")
        return data.hstack(added) if len(added) == len(data) else None
    return None
