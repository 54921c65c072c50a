"""Every form of the same counts gives the same result, by the rules for files."""

import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import scena


def assert_same(result, expected):
    np.testing.assert_allclose(result.correlation, expected.correlation, atol=1e-4)


def wide_indices(matrix):
    matrix = matrix.copy()
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


MATRICES = {
    "csr array": sparse.csr_array,
    "csc": sparse.csc_matrix,
    "coo": sparse.coo_matrix,
    "64-bit indices": wide_indices,
    "unsorted": lambda x: x[:, ::-1][:, ::-1],
    "uint16": lambda x: x.astype(np.uint16),
    "dense": lambda x: x.toarray().astype(np.float64),
    "by column": lambda x: x.toarray(order="F").astype(np.int64),
    "big-endian": lambda x: x.toarray().astype(">i4"),
    "strided": lambda x: np.repeat(x.toarray(), 2, axis=1)[:, ::2],
    "frame": lambda x: pd.DataFrame(x.toarray()),
    "nullable frame": lambda x: pd.DataFrame(x.toarray()).astype("Int32"),
    "sparse frame": lambda x: pd.DataFrame(x.toarray()).astype(pd.SparseDtype(float, 0)),
}


@pytest.mark.parametrize("form", MATRICES)
def test_matrices(adata, fit, form):
    assert_same(scena.correlate(MATRICES[form](adata.X)), fit)


def test_a_frame_with_genes_in_rows_is_refused_until_that_is_said(adata, fit):
    turned = adata.to_df().T
    with pytest.raises(scena.InputError, match="`genes_in_rows`"):
        scena.correlate(turned)
    result = scena.correlate(turned, genes_in_rows=True)
    assert_same(result, fit)
    assert result.genes.equals(fit.genes)


@pytest.mark.parametrize("form", ["csr array", "csc", "dense"])
def test_files_backed_objects_and_zarr(adata, fit, tmp_path, form):
    adata.X = MATRICES[form](adata.X)
    adata.write_h5ad(tmp_path / "a.h5ad")
    adata.write_zarr(tmp_path / "a.zarr")
    backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    for counts in tmp_path / "a.h5ad", backed, tmp_path / "a.zarr":
        assert_same(scena.correlate(counts), fit)
    kept = np.arange(adata.n_obs) % 3 > 0
    assert_same(scena.correlate(backed[kept]), scena.correlate(adata[kept].copy()))
    assert scena.modules(scena.correlate(tmp_path / "a.zarr")).scores.shape[0] == adata.n_obs


def test_a_lazy_object(adata, tmp_path):
    pytest.importorskip("dask")
    pytest.importorskip("xarray")
    adata.write_zarr(tmp_path / "a.zarr")
    lazy = anndata.experimental.read_lazy(tmp_path / "a.zarr")
    assert_same(*(scena.correlate(each, covariates="donor") for each in (lazy, adata)))


@pytest.mark.parametrize(
    "cells, genes",
    [
        (slice(100, 900), slice(None)),
        (np.arange(1600) % 3 > 0, slice(5, 100)),
        (np.random.default_rng(1).permutation(1600), np.arange(120)[::-1]),
        (np.arange(1600) // 2, slice(None)),
    ],
    ids=["slice", "mask", "shuffled", "repeated"],
)
@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_views(adata, cells, genes):
    adata.raw = adata
    view = adata[cells, genes]
    assert_same(*(scena.correlate(each, covariates="donor") for each in (view, view.copy())))
    assert view.is_view


def test_counts_and_results_are_not_copied_by_python():
    adata = scena.datasets.simulated(genes=1000, cells=5000, density=0.5)
    for counts in adata, adata[10:, 1:]:
        before = adata.X.copy()
        tracemalloc.start()
        result = scena.correlate(counts, method="pearson", progress=False)
        frame = result.correlation
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < frame.to_numpy().nbytes / 2 < adata.X.data.nbytes
        assert np.shares_memory(frame.to_numpy(), result._held.matrix("correlation"))
        assert (before != adata.X).nnz == 0


def test_the_layer_of_counts_is_found(adata, fit):
    adata.layers["umis"] = adata.X.copy()
    adata.X = adata.X.log1p()
    result = scena.correlate(adata)
    assert_same(result, fit)
    assert 'using `layer="umis"`' in result.notes[0]
    with pytest.raises(scena.InputError, match="no layer 'other'; it has 'X', 'umis'"):
        scena.correlate(adata, layer="other")
    adata.X = None
    assert_same(scena.correlate(adata), fit)


def test_symbols_feature_types_and_raw_are_as_in_a_file(adata, tmp_path):
    adata.var["gene_symbols"] = [f"SYM{number}A" for number in [0, 0, *range(2, adata.n_vars)]]
    adata.var["feature_types"] = ["Gene Expression"] * 115 + ["Antibody Capture"] * 5
    adata.var_names = [f"ENSG{number:011}" for number in range(1, adata.n_vars + 1)]
    adata.raw = adata
    cut = adata[:, np.r_[:40, 118:120]].copy()
    cut.write_h5ad(tmp_path / "cut.h5ad")
    held, read = scena.correlate(cut), scena.correlate(tmp_path / "cut.h5ad")
    assert_same(held, read)
    assert list(held.genes[:2]) == ["SYM0A", "SYM2A"] and len(held.genes) == 39
    assert "114 genes of raw" in held.summary["measurement"]["depth_reason"]
    assert held.dropped.equals(read.dropped)


def test_columns_of_any_type_are_as_in_a_file(adata, tmp_path):
    numbers = np.arange(adata.n_obs)
    adata.obs = adata.obs.assign(
        plate=numbers % 3,
        age=(numbers % 50 / 7).astype(np.float32),
        treated=numbers % 2 == 0,
        dose=pd.Categorical(numbers % 4 / 2),
        lane=pd.array(np.where(numbers % 5 == 0, None, numbers % 2), "Int64"),
    )
    adata.write_h5ad(tmp_path / "a.h5ad")
    settings = {
        "covariates": "plate,age,treated",
        "where": {"dose": [0.0, 0.5, 1.0], "lane": [0, 1]},
    }
    held, read = (scena.correlate(each, **settings) for each in (adata, tmp_path / "a.h5ad"))
    assert held.summary["cells"] == 960
    assert held.summary["fingerprint"] == read.summary["fingerprint"]
    assert_same(held, read)


def test_annotations_beside_a_matrix(adata):
    expected = scena.correlate(adata, covariates="donor")
    by_name = scena.correlate(adata.to_df(), cells=adata.obs[::-1], covariates="donor")
    in_order = scena.correlate(adata.X, cells=adata.obs.reset_index(), covariates="donor")
    assert_same(scena.correlate(adata.to_df(), covariates=adata.obs["donor"]), expected)
    for result in by_name, in_order:
        assert_same(result, expected)
        for labels in list(adata.obs["label"]), "label":
            assert len(scena.modules(result, labels=labels).activity) == 3


def test_genes_by_names_masks_and_columns(adata):
    adata.var["chosen"] = np.arange(adata.n_vars) % 4 == 0
    names = adata.var_names[adata.var["chosen"]]
    for genes in names, set(names), adata.var["chosen"], adata.var["chosen"].to_numpy(), "chosen":
        assert list(scena.correlate(adata, genes=genes).genes) == list(names)
    assert len(scena.correlate(adata, genes=np.int64(50), exclude="gene1*,gene2*").genes) == 50


def test_real_files_and_their_objects_agree(data):
    for name in (
        "awkward/cite.h5ad",
        "awkward/unnamed.h5ad",
        "formats/h5ad/DERIVED_mixology_csc.h5ad",
    ):
        sources = data / name, anndata.read_h5ad(data / name)
        read, held = (scena.correlate(each, genes=50, method="pearson") for each in sources)
        assert held.genes.equals(read.genes)
        assert held.summary["fingerprint"] == read.summary["fingerprint"]
