import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def evo() -> Callable[[str], str]:
    """Runs the command that the package holds."""

    def run(line: str) -> str:
        words = [sys.executable, "-m", "evobayes", *line.split()]
        return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run
