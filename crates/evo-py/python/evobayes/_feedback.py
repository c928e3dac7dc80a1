"""What the user hears beside a result: notes and progress."""

import inspect
import sys
import time
import warnings

QUIET_SECONDS = 1.0
BAR_WIDTH = 30


class EvoWarning(UserWarning):
    """Something to know before trusting a result. The command prints these as notes."""

    __module__ = "evobayes"


def warn(message: str) -> None:
    """Warns at the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("evobayes."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, EvoWarning, stacklevel=level)


class Progress:
    """A line on a terminal or in a notebook, which appears after a second and clears itself."""

    def __init__(self, is_wanted: bool = True) -> None:
        self.is_wanted, self.start, self.width = is_wanted, time.monotonic(), 0

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self.width:
            self.write("")

    def __call__(self, task: str, share: float, detail: str) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if self.is_wanted and is_watched and time.monotonic() - self.start > QUIET_SECONDS:
            bar = ("#" * round(share * BAR_WIDTH)).ljust(BAR_WIDTH, "-")
            self.write(f"{task} {bar} {share:4.0%} {detail}")

    def write(self, line: str) -> None:
        print(f"\r{line:{self.width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.width = len(line)
