"""The example of a scan by chromosome, on a local cluster."""

import itertools
import runpy
from pathlib import Path

import pandas as pd
import pytest
from dask.distributed import Client

import evobayes

EXAMPLE = Path(__file__).parents[1] / "examples/scan_on_dask.py"
TIMES = [0, 20, 40, 60] * 3


@pytest.mark.filterwarnings("ignore::evobayes.EvoWarning")
def test_a_scan_by_chromosome_gives_what_a_single_run_gives():
    text = evobayes.example("simulated-experiment")
    Path("all.sync").write_text(text)
    lines = [line for line in text.splitlines(keepends=True) if not line.startswith("#")]
    files = []
    for chromosome, own in itertools.groupby(lines, lambda line: line.split()[0]):
        files.append(str(Path(f"{chromosome}.sync").resolve()))
        Path(files[-1]).write_text("".join(own))
    assert len(files) > 1

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        scanned = runpy.run_path(str(EXAMPLE))["scan"](client, files, times=TIMES)
    size = evobayes.fit_loci(files[0], times=TIMES).to_dict()["population_size"]
    single = evobayes.fit_loci("all.sync", times=TIMES, population_size=size).table
    assert scanned["rate"].equals(single["rate"])
    pd.testing.assert_frame_equal(scanned, single)
