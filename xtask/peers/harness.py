"""Serves `cargo xtask bench`: each line of input calls a function of `bench_AREA.py`."""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Result = TypeVar("Result")
BUDGET_SECONDS = 0.3


class Timing(TypedDict):
    """The best time of several runs, and what they computed."""

    seconds: float
    answer: list[float]


def timed(work: Callable[[], Result], answer: Callable[[Result], ArrayLike]) -> Timing:
    """Runs `work` three times and for 0.3 s, but starts no run after 1.5 s. Compile it first."""
    start, seconds, runs = time.perf_counter(), float("inf"), 0
    while True:
        run = time.perf_counter()
        result = work()
        seconds = min(seconds, time.perf_counter() - run)
        runs += 1
        if time.perf_counter() - start > BUDGET_SECONDS * (5 if runs < 3 else 1):
            return {"seconds": seconds, "answer": np.asarray(answer(result), float).ravel().tolist()}


def load_array(value: dict[str, Any]) -> Any:
    if "array" in value:
        return np.fromfile(value["array"], "<f8").reshape(value["shape"])
    return value


def serve(area: str) -> None:
    # Whatever a peer prints goes to standard error, so that it cannot be taken for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    module = importlib.import_module(f"bench_{area}")
    for line in sys.stdin:
        request = json.loads(line, object_hook=load_array)
        timing = getattr(module, request["function"])(**request["arguments"])
        print(json.dumps(timing), file=replies, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
