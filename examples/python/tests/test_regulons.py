"""Regulons, weighted tables, grouped estimates and levels of clusters."""

import numpy as np
import pandas as pd
import pytest
from anndata import read_h5ad

import scena


@pytest.fixture(scope="module")
def table(fit):
    """One regulator and four genes of its module, the last with the wrong sign."""
    source, *targets = scena.modules(fit).members["module1"][:5]
    return pd.DataFrame({"source": source, "target": targets, "weight": [1, 1, 1, -1]})


def test_regulons_take_a_data_frame_or_a_file(fit, table, tmp_path):
    found = scena.regulons(fit, table, labels="label")
    assert set(found.regulons["target"]) == {table["source"][0], *table["target"][:3]}
    table.to_csv(tmp_path / "network.csv")
    from_file = scena.regulons(fit, tmp_path / "network.csv")
    pd.testing.assert_frame_equal(from_file.scores, found.scores)
    assert "unconfirmed" in repr(scena.regulons(fit, regulators=[table["source"][0]]))
    with pytest.raises(scena.InputError, match="needs source, target"):
        scena.regulons(fit, table.drop(columns="target"))


def test_regulon_scores_go_to_obsm(adata, fit, table, tmp_path):
    scena.tl.regulons(adata, fit, network=table)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    stored = read_h5ad(tmp_path / "cells.h5ad")
    expected = scena.regulons(fit, table).scores
    np.testing.assert_allclose(stored.obsm["scena_regulons"], expected, atol=1e-5)
    assert list(scena.get.result(stored, "scena_regulons").overview.index) == list(expected.columns)


def test_score_takes_a_weighted_data_frame(simulated, table):
    negated = table.assign(weight=-table["weight"])
    scores = scena.score(table, simulated).scores
    np.testing.assert_allclose(scena.score(negated, simulated).scores, -scores, atol=1e-4)


def test_modules_and_network_take_a_grouped_estimate(adata):
    grouped = scena.correlate(adata, group_by="condition")
    found = scena.modules(grouped)
    expected = scena.modules(grouped.groups["control"]).memberships
    pd.testing.assert_frame_equal(found.groups["control"].memberships, expected)
    assert "shared" in set(found.overview["scope"]) and "control" in repr(found)
    assert "control" in repr(scena.network(grouped))
    scena.tl.modules(adata, grouped)
    assert "scena_modules_control" in adata.var and "scena_modules_control_module1" in adata.obs


def test_cluster_levels_go_to_obs(adata):
    scena.tl.cluster(adata, resolution=2)
    counts = [adata.obs[f"scena_cluster{level}"].nunique() for level in ("_coarse", "", "_fine")]
    assert counts == sorted(counts)
