"""Reading and writing tables with pandas."""

import subprocess
import sys

import numpy as np
import pandas as pd

from harness import Timing, timed


def sum_of_squares(frame: pd.DataFrame) -> float:
    return float(np.square(frame.to_numpy(float)).sum())


def log_likelihood(frame: pd.DataFrame) -> float:
    return -0.5 * (sum_of_squares(frame) + frame.size * float(np.log(2 * np.pi)))


def read(path: str, delimiter: str, decimal: str) -> Timing:
    separator = r"\s+" if delimiter == " " else delimiter
    return timed(lambda: pd.read_csv(path, sep=separator, decimal=decimal), log_likelihood)


def start(path: str, delimiter: str, decimal: str) -> Timing:
    script = f"import pandas; pandas.read_csv({path!r}, sep={delimiter!r}, decimal={decimal!r})"
    command = [sys.executable, "-c", script]
    return timed(lambda: subprocess.run(command, check=True), lambda _: log_likelihood(pd.read_csv(path)))


def write(source: str, path: str, form: str) -> Timing:
    frame = pd.read_csv(source)
    if form == "csv":
        return timed(lambda: frame.to_csv(path, index=False), lambda _: sum_of_squares(pd.read_csv(path)))
    return timed(
        lambda: frame.to_json(path, orient="values", double_precision=15),
        lambda _: sum_of_squares(pd.read_json(path)),
    )
