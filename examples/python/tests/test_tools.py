"""What scena.tl writes, and what scena.pl draws."""

import anndata
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import scena

DESIGN = {"condition": "condition", "replicates": "donor"}


@pytest.fixture(scope="module")
def annotated(simulated):
    adata = simulated.copy()
    scena.tl.correlate(adata)
    scena.tl.correlate(adata, group_by="label", key_added="by_label")
    scena.tl.correlate(adata, max_edges=0, key_added="no_edges")
    scena.tl.modules(adata, labels="label")
    scena.tl.score(adata, {"a/b": list(adata.var_names[:9])})
    scena.tl.network(adata)
    scena.tl.impute(adata)
    scena.tl.cluster(adata, clusters=3)
    scena.tl.compare(adata, **DESIGN)
    return adata


def test_entries_have_the_results_values(annotated, fit):
    first = fit.edges.iloc[0]
    a, b = annotated.var_names.get_indexer([first["gene_a"], first["gene_b"]])
    graph = annotated.varp["scena_correlation"]
    assert graph[a, b] == graph[b, a] == pytest.approx(first["correlation"], abs=1e-4)
    assert graph.nnz == 2 * len(fit.edges)
    found = scena.modules(fit)
    np.testing.assert_allclose(annotated.obs[found.scores.columns], found.scores, atol=1e-3)
    members = annotated.var_names[annotated.var["scena_modules"] == "module2"]
    assert set(members) == set(found.members["module2"])
    imputed = scena.impute(annotated).imputed
    np.testing.assert_allclose(annotated.layers["scena_imputed"], imputed, atol=1e-3)
    assert list(annotated.obs["scena_cluster"].cat.categories) == ["1", "2", "3"]
    assert "by_label_NK_other" in annotated.varp and "a_b" in annotated.obs


@pytest.mark.parametrize("form", ["h5ad", "zarr"])
def test_everything_survives_a_file(annotated, tmp_path, form):
    getattr(annotated.copy(), f"write_{form}")(tmp_path / f"a.{form}")
    read = getattr(anndata, f"read_{form}")(tmp_path / f"a.{form}")
    for slot in "obs", "var", "obsm", "varm", "varp", "layers", "uns":
        assert set(getattr(read, slot)) == set(getattr(annotated, slot))
    for key in annotated.uns:
        assert repr(scena.get.result(read, key)) == repr(scena.get.result(annotated, key))
    assert scena.get.result(read, "scena_comparison").differences.equals(
        scena.get.result(annotated, "scena_comparison").differences
    )
    scena.tl.modules(read)
    np.testing.assert_allclose(read.obs["module1"], annotated.obs["module1"], atol=1e-4)
    assert scena.correlate(tmp_path / f"a.{form}").summary["genes"] == 120


def test_a_users_column_is_not_replaced(adata, fit):
    adata.obs["module2"] = "mine"
    with pytest.raises(scena.InputError, match=r"obs\['module2'\].*`key_added`"):
        scena.tl.modules(adata, fit)
    assert "module1" not in adata.obs and not adata.uns and adata.var.shape[1] == 0
    scena.tl.modules(adata, fit, key_added="new")
    assert "new_module1" in adata.obs and (adata.obs["module2"] == "mine").all()
    with pytest.raises(scena.InputError, match=r"uns\['new'\]"):
        scena.tl.cluster(adata, key_added="new")
    scena.tl.modules(adata, fit, overwrite=True)
    assert adata.obs["module2"].dtype == np.float32


def test_a_second_run_leaves_nothing_of_the_first(adata, fit):
    scena.tl.modules(adata, fit)
    assert "module2" in adata.obs
    scena.tl.modules(adata, fit, min_size=1000)
    assert not adata.obs.columns.str.startswith("module").any()


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_what_is_left_out_is_missing_in_its_own_rows(adata):
    adata.obs_names = ["same"] * adata.n_obs
    adata.var["symbol"] = [f"SYM{number}A" for number in range(adata.n_vars)]
    adata.var_names = [f"ENSG{number:011}" for number in range(1, adata.n_vars + 1)]
    scena.tl.correlate(adata, where="label=T", genes=100)
    scena.tl.modules(adata)
    assert adata.obs["module1"].notna().equals(adata.obs["label"] == "T")
    chosen = adata.var["symbol"].isin(scena.get.result(adata, "scena_correlation").genes)
    assert adata.var["scena_modules_centrality"].notna().equals(chosen)
    scena.tl.impute(adata, where="label=T", genes=100)
    given = ~np.isnan(adata.layers["scena_imputed"])
    assert np.array_equal(given, np.outer(adata.obs["label"] == "T", chosen))


def test_views_copies_and_other_orders(adata, fit):
    assert "module1" in scena.tl.modules(adata, fit, copy=True).obs
    view = adata[::-2]
    found = scena.modules(fit)
    scena.tl.add(view, found)
    pd.testing.assert_series_equal(
        view.obs["module1"],
        found.scores["module1"][::-2],
        check_names=False,
        check_index_type=False,
    )
    assert "module1" not in adata.obs and not adata.uns


def test_a_backed_object_is_annotated(adata, tmp_path):
    adata.write_h5ad(tmp_path / "a.h5ad")
    backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    scena.tl.correlate(backed)
    scena.tl.modules(backed)
    assert backed.isbacked and backed.obs["module1"].notna().all()


def test_plots_show_the_results(annotated, fit):
    def names(ax):
        return [label.get_text() for label in ax.get_yticklabels()]

    found = scena.get.result(annotated, "scena_modules")
    heatmap = scena.pl.heatmap(annotated, 20)
    shown = fit.correlation.loc[names(heatmap), names(heatmap)]
    np.testing.assert_allclose(heatmap.images[0].get_array(), shown, atol=1e-4)
    assert names(scena.pl.heatmap(fit, modules=found))[0] == found.members["module1"][0]
    activity = scena.pl.module_activity(annotated).images[0].get_array()
    np.testing.assert_allclose(activity, found.activity.iloc[:, 1:].T)
    links = scena.pl.network(annotated).collections[0].get_segments()
    assert len(links) == len(scena.get.result(annotated, "scena_network").edges)
    ax = pyplot.subplots()[1]
    assert scena.pl.changed_pairs(annotated, top=5, ax=ax) is ax
    first = annotated.uns["scena_comparison"]["differences"].iloc[0]
    assert names(ax)[0] == f"{first['gene_a']} and {first['gene_b']}" and len(names(ax)) == 5
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def test_plots_say_what_is_missing(annotated, fit):
    with pytest.raises(scena.InputError, match="lacks CD79A"):
        scena.pl.heatmap(fit, ["CD79A"])
    with pytest.raises(scena.InputError, match="has groups"):
        scena.pl.heatmap(annotated, key="by_label")
    with pytest.raises(scena.InputError, match="`labels`"):
        scena.pl.module_activity(scena.score(scena.modules(fit), annotated.to_df()))
    with pytest.raises(TypeError, match="scena.Network"):
        scena.pl.network(fit)
    assert "no edges" in scena.pl.network(scena.network(fit, edges=0)).texts[0].get_text()
    pyplot.close("all")
