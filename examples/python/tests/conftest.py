"""Counts, and the command to compare with."""

import os
import subprocess
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

import scena

matplotlib.use("Agg")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SCENA_TEST_DATA"):
        pytest.skip("SCENA_TEST_DATA is not set")
    return Path(os.environ["SCENA_TEST_DATA"])


@pytest.fixture(scope="session")
def command():
    if not os.environ.get("SCENA_COMMAND"):
        pytest.skip("SCENA_COMMAND is not set")

    def run(*words):
        done = subprocess.run(
            [os.environ["SCENA_COMMAND"], *map(str, words)], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def kang(data):
    """Blood cells of two donors, with and without interferon (Kang et al. 2018)."""
    folder = data / "counts" / "kang_2donors_ifnb"
    counts = pd.read_csv(folder / "counts.csv.gz", index_col=0).T
    obs = pd.read_csv(folder / "labels.csv", index_col=0).loc[counts.index]
    values = sparse.csr_matrix(counts.to_numpy(np.float32))
    return AnnData(values, obs, pd.DataFrame(index=counts.columns))


@pytest.fixture(scope="session")
def simulated():
    adata = scena.datasets.simulated(genes=120, cells=1600, density=0.5, donors=4, rewired=0.5)
    adata.obs["label"] = pd.Categorical(np.resize(["B", "T", "NK/other"], adata.n_obs))
    return adata


@pytest.fixture
def adata(simulated):
    return simulated.copy()


@pytest.fixture(scope="session")
def fit(simulated):
    return scena.correlate(simulated)
