"""Files that scanpy writes go in, and scanpy works on what comes out.

SCENA_SCANPY_PYTHON names a Python that has scanpy.
"""

import os
import subprocess
import unittest

from support import CommandTest

PYTHON = os.environ.get("SCENA_SCANPY_PYTHON")

WRITE = """
import anndata, numpy as np, pandas as pd
from scipy import sparse

rng = np.random.default_rng(1)
counts = rng.poisson(2, (900, 30)).astype("f4")
counts[5] = 0
cell = np.arange(900)
obs = pd.DataFrame(
    {
        "stage": pd.Categorical.from_codes(cell % 4 - 1, ["late", "early", "mid"], ordered=True),
        "origin": pd.Categorical(1001 + cell % 300),
        "share": rng.random(900).astype("f4"),
        "score": np.where(cell % 7, rng.normal(size=900), np.nan),
        "reads": cell * 10**10,
        "kept": cell % 2 == 0,
        "age": pd.array([None if c % 5 else c for c in cell], "Int64"),
        "remark": [f"β {c}" for c in cell],
    },
    [f"c{c % 800}" for c in cell],
)
var = pd.DataFrame({"gene_ids": [f"E{g}" for g in range(30)], "mean": counts.mean(0)})
var.index = [f"G{g}" for g in range(30)]
anndata.AnnData(sparse.csr_matrix(counts), obs, var).write_h5ad("in.h5ad")
"""

CHECK = """
import numpy as np, pandas as pd, scanpy

given = scanpy.read_h5ad("in.h5ad")
for folder in "correlate", "impute", "cluster":
    result = scanpy.read_h5ad(f"{folder}/result.h5ad")
    cells = np.arange(900) if result.n_obs == 900 else np.delete(np.arange(900), 5)
    kept = given[cells][:, result.var_names].copy()
    for own, theirs in (result.obs, given.obs.iloc[cells]), (result.var, kept.var):
        pd.testing.assert_frame_equal(own[theirs.columns], theirs)
    counts = result.layers.get("counts", result.X)
    assert counts.indices.dtype == counts.indptr.dtype and (counts != kept.X).nnz == 0
    result.X = counts
    scanpy.pp.normalize_total(result, target_sum=100)
    assert np.isclose(result.X[0].sum(), 100)
"""


@unittest.skipUnless(PYTHON, "SCENA_SCANPY_PYTHON is not set")
class Scanpy(CommandTest):
    def python(self, code):
        done = subprocess.run(
            [str(PYTHON), "-c", code], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_results_keep_annotations_and_can_be_normalised(self):
        self.python(WRITE)
        for command, *flags in [
            ("correlate", "--method=pearson", "--genes=20", "--covariates=origin,reads:number"),
            ("impute", "--method=alra", "--rank=3"),
            ("cluster", "--clusters=2"),
        ]:
            self.scena(command, "in.h5ad", *flags, "--format=h5ad", "--out", command)
        self.python(CHECK)
