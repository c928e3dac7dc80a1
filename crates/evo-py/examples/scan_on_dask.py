"""A scan of loci on a Dask cluster, with a task for each chromosome.

python scan_on_dask.py 0,20,40,0,20,40 chr*.sync > loci.csv
"""

import sys
from typing import Any

import pandas as pd
from dask.distributed import Client
from scipy.stats import false_discovery_control

import evobayes


def scan(client: Client, chromosomes: list[str], **options: Any) -> pd.DataFrame:
    """Every worker must be able to read the files. `options` are those of `fit_loci`."""
    # Loci share only the population size. Unless it is given, the first chromosome supplies it.
    if "population_size" not in options:
        first = client.submit(evobayes.fit_loci, chromosomes[0], **options).result()
        options["population_size"] = first.to_dict()["population_size"]
        if options["population_size"] is None:
            raise ValueError(f"{chromosomes[0]} shows no drift; give a population_size")
    results = client.gather(client.map(evobayes.fit_loci, chromosomes, **options))
    loci = pd.concat([result.table for result in results], ignore_index=True)
    # A q-value depends on all the tests.
    tested = loci["p_value"].notna()
    loci.loc[tested, "q_value"] = false_discovery_control(loci.loc[tested, "p_value"])
    return loci


if __name__ == "__main__":
    # Each task uses all the cores of its machine. The address of a real cluster goes here.
    with Client(n_workers=1, threads_per_worker=1) as client:
        scan(client, sys.argv[2:], times=sys.argv[1]).to_csv(sys.stdout, index=False)
