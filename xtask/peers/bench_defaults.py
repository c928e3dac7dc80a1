"""What users of mclust, hmmlearn and StepMix run to choose a model. Each answers with its BIC and size."""

import logging
import subprocess
import warnings

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from stepmix.stepmix import StepMix

from harness import Timing, timed

warnings.simplefilter("ignore")
logging.getLogger("hmmlearn").setLevel(logging.ERROR)

EXPORT = """
rows <- function(counts, table = as.data.frame(counts))
  table[rep(seq_len(nrow(table)), table$Freq), -ncol(table)]
write.csv(na.omit(data.frame({expression})), commandArgs(TRUE), row.names = FALSE)
"""

# The rule of `harness.timed`, inside R so that its start-up is left out.
MCLUST = """
suppressMessages(library(mclust))
table <- read.csv(commandArgs(TRUE))
seconds <- c()
while (sum(seconds) <= if (length(seconds) < 3) 1.5 else 0.3) {
  set.seed(0)
  start <- Sys.time()
  fit <- Mclust(table, verbose = FALSE)
  seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
cat(sprintf("%.6f", c(min(seconds), -fit$bic, fit$G)))
"""


def run_r(script: str, path: str) -> str:
    done = subprocess.run(["Rscript", "-", path], input=script, text=True, check=True, stdout=subprocess.PIPE)
    return done.stdout


def export(expression: str, path: str) -> Timing:
    """Writes the complete rows of one of R's data sets as CSV."""
    run_r(EXPORT.format(expression=expression), path)
    return {"seconds": 0, "answer": []}


def mclust(path: str) -> Timing:
    seconds, *answer = map(float, run_r(MCLUST, path).split())
    return {"seconds": seconds, "answer": answer}


def hmmlearn(path: str) -> Timing:
    """Three starts of each size from 1 to 10, each of up to 100 steps."""
    rows = pd.read_csv(path).to_numpy(float)

    def fit(states: int, seed: int) -> tuple[float, int]:
        model = GaussianHMM(states, "full", n_iter=100, random_state=seed, implementation="scaling")
        try:
            return float(np.nan_to_num(model.fit(rows).bic(rows), nan=np.inf)), states
        except ValueError:
            return np.inf, states

    return timed(lambda: min(fit(states, seed) for states in range(1, 11) for seed in range(3)), list)


def stepmix(path: str) -> Timing:
    """Ten starts of each size from 1 to 5."""
    codes = pd.read_csv(path, keep_default_na=False).apply(lambda column: pd.factorize(column)[0])

    def fit(classes: int) -> tuple[float, int]:
        model = StepMix(classes, measurement="categorical", n_init=10, random_state=0, progress_bar=0)
        return model.fit(codes).bic(codes), classes

    return timed(lambda: min(fit(classes) for classes in range(1, 6)), list)
