"""Small public data sets that scikit-learn and statsmodels ship. Nothing is timed here."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import datasets
from statsmodels.api import datasets as tables

from harness import Timing


def table(name: str, *columns: str) -> Any:
    return getattr(tables, name).load_pandas().data[list(columns)].to_numpy(float)


def growth(name: str, *columns: str) -> Any:
    return 100 * np.diff(np.log(table(name, *columns)), axis=0)


DATA: dict[str, Callable[[], Any]] = {
    "iris": lambda: datasets.load_iris().data,
    "wine": lambda: datasets.load_wine().data[:, [0, 1, 6, 9, 12]],
    "breast cancer": lambda: datasets.load_breast_cancer().data[:, [1, 3, 4]],
    "diabetes": lambda: datasets.load_diabetes(scaled=False).data[:, [2, 3, 6, 8]],
    "Engel": lambda: table("engel", "income", "foodexp"),
    "credit cards": lambda: table("ccard", "AVGEXP", "AGE", "INCOME"),
    "state crime": lambda: table("statecrime", "murder", "poverty"),
    "strikes": lambda: table("strikes", "duration"),
    "schools": lambda: table("star98", "LOWINC", "PERHISP", "AVSALK", "PTRATIO"),
    "Grunfeld": lambda: np.log(table("grunfeld", "invest", "value", "capital")),
    "Nile": lambda: table("nile", "volume"),
    "sunspots": lambda: table("sunspots", "SUNACTIVITY"),
    "El Niño": lambda: table("elnino", "JAN", "JUL"),
    "US growth": lambda: growth("macrodata", "realgdp", "realcons", "realinv"),
    "US inflation": lambda: table("macrodata", "infl", "unemp"),
    "German rates": lambda: table("interest_inflation", "Dp", "R"),
}


def rows(name: str) -> Timing:
    """The number of columns, and then the columns end to end."""
    values = DATA[name]()
    return {"seconds": 0, "answer": [values.shape[1], *values.T.ravel().tolist()]}
