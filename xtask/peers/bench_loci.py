"""SelNeTime, from its files to its estimates."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from harness import Array, Timing, timed


def selnetime(prefix: str) -> Timing:
    """The population size and then each locus's selection, as `snt PREFIX -S` finds them."""
    command = [str(Path(sys.executable).with_name("snt")), prefix, "-S"]

    def rates(_: object) -> Array:
        # Its homozygote has fitness 1 + s, and evo's exp(2 × rate).
        return np.log1p(np.loadtxt(f"{prefix}.snt.S", skiprows=1, usecols=1)) / 2

    return timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), rates)
