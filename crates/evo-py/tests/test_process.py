"""The lock, Ctrl-C, progress, forks and memory."""

import io
import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import evobayes
from evobayes import _feedback

NOISE = np.random.default_rng(0).normal(size=(20_000, 2))
ENDLESS = [
    lambda: evobayes.fit_hmm(NOISE, states=8, tol=0, max_iter=10**9),
    lambda: evobayes.GaussianMixture(8, tol=0, max_iter=10**9).fit(NOISE),
]


class Terminal(io.StringIO):
    """Its user presses Ctrl-C at the first sign of progress."""

    def __init__(self):
        super().__init__()
        self.is_written = threading.Event()
        threading.Thread(target=self.interrupt, daemon=True).start()

    def isatty(self):
        return True

    def write(self, text):
        self.is_written.set()
        return super().write(text)

    def interrupt(self):
        self.is_written.wait(60)
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("job", ENDLESS)
def test_a_long_fit_shows_progress_lets_other_threads_run_and_stops_at_ctrl_c(job, monkeypatch):
    monkeypatch.setattr(_feedback, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with pytest.raises(KeyboardInterrupt):
        job()
    assert terminal.getvalue().startswith("\rFitting") and terminal.getvalue().endswith(" \r")
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.2)
        if time.process_time() - before < 0.002:
            return
    pytest.fail("the fit goes on")


def scores():
    rows = NOISE[:9000]
    return evobayes.GaussianHMM(1).fit(rows).score(rows), evobayes.fit_mixture(rows, components=1).score(rows)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")
def test_a_forked_child_has_threads_of_its_own():
    expected = scores()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(scores).get(60) == expected


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")
def test_a_forked_child_can_finish_a_result_of_its_parent():
    result = evobayes.infer(evobayes.fit_hmm(NOISE, states=1), NOISE)
    child = multiprocessing.get_context("fork").Process(target=result.save, args=["child.csv"])
    child.start()
    child.join(60)
    result.save("parent.csv")
    assert Path("child.csv").read_bytes() == Path("parent.csv").read_bytes()


def test_the_number_of_threads_changes_nothing():
    one, three = (evobayes.fit_mixture(NOISE, components=1, threads=count).to_dict() for count in (1, 3))
    assert one == three


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss differs")
@pytest.mark.parametrize("order", "CF")
def test_an_array_is_copied_once(order):
    script = f"""
import resource, numpy, evobayes
model = evobayes.GaussianMixture().fit(numpy.random.default_rng(0).normal(size=(99, 8)))
rows = numpy.ones((3_000_000, 8), order="{order}")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
model.score(rows)
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / rows.nbytes)"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) < 1.25
