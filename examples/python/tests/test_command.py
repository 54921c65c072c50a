"""Each workflow gives the command's numbers, and each reads the other's folders."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import scena

# The two are built with other vector instructions, so they round differently.
ROUNDING = 2e-3


class Both:
    """The same cells in memory and in a file, with each side's estimate."""

    def __init__(self, adata, command, folder):
        self.adata, self.command, self.folder = adata.copy(), command, folder
        self.file = folder / "counts.h5ad"
        # Two donors leave one degree of freedom, and a comparison then moves with rounding.
        thirds = np.resize(list("abc"), adata.n_obs)
        self.adata.obs["replicate"] = self.adata.obs["donor"].astype(str) + thirds
        self.adata.write_h5ad(self.file)
        self.fit = scena.correlate(self.adata, genes=400, covariates="donor")
        self.estimate = self.run("correlate", self.file, "--genes", 400, "--covariates", "donor")

    def run(self, *words):
        out = self.folder / f"{words[0]}{len(list(self.folder.iterdir()))}"
        self.command(*words, "--out", out)
        return out


@pytest.fixture(scope="module", params=["simulated", "kang"])
def both(request, command, tmp_path_factory):
    return Both(request.getfixturevalue(request.param), command, tmp_path_factory.mktemp("both"))


def table(folder, name, index=None):
    return pd.read_csv(folder / f"{name}.tsv", sep="\t", index_col=index)


def assert_close(ours, theirs):
    assert np.size(theirs) > 0
    np.testing.assert_allclose(ours, theirs, atol=ROUNDING, rtol=ROUNDING)


def assert_same_pairs(ours, theirs, *columns):
    """A pair at the very threshold may fall on either side."""
    assert list(ours.columns) == list(theirs.columns)
    joined = ours.merge(theirs, on=["gene_a", "gene_b"])
    assert len(joined) >= 0.995 * max(len(ours), len(theirs))
    for column in columns:
        assert_close(joined[f"{column}_x"], joined[f"{column}_y"])


def test_correlate(both):
    assert list(both.fit.genes) == (both.estimate / "genes.txt").read_text().splitlines()
    assert_close(both.fit.correlation, np.load(both.estimate / "correlation.npy"))
    assert_same_pairs(both.fit.edges, table(both.estimate, "edges"), "correlation", "z", "low")
    summary = json.loads((both.estimate / "summary.json").read_text())
    assert both.fit.summary["fingerprint"] == summary["fingerprint"]


def test_correlate_groups_and_lists(both):
    out = both.run("correlate", both.file, "--genes", 60, "--group-by", "condition")
    groups = scena.correlate(both.adata, genes=60, group_by="condition").groups
    assert set(groups) == set(both.adata.obs["condition"])
    for name, fit in groups.items():
        assert_close(fit.correlation, np.load(out / name / "correlation.npy"))
    listed = list(both.fit.genes[:3])
    out = both.run("correlate", both.file, "--genes", 60, "--against-all", ",".join(listed))
    ours = scena.correlate(both.adata, genes=60, against_all=listed).against_all
    assert list(ours.index) == listed
    assert_close(ours, np.load(out / "against_all.npy"))


def test_partners(both):
    gene = both.fit.edges["gene_a"][0]
    printed = io.StringIO(both.command("query", both.estimate, gene, "--top", 5))
    theirs, ours = pd.read_csv(printed, sep="\t"), both.fit.partners(gene, top=5)
    assert list(ours["gene"]) == list(theirs["gene"])
    assert_close(ours[["correlation", "cells"]], theirs[["correlation", "cells"]])


def test_compare(both):
    design = {"condition": "condition", "replicates": "replicate", "genes": 200}
    out = both.run("compare", both.file, *(f"--{name}={value}" for name, value in design.items()))
    ours = scena.compare(both.adata, **design)
    assert_same_pairs(ours.differences, table(out, "differences"), "difference", "p")
    assert_close(ours.module_changes["difference"], table(out, "module_changes")["difference"])


def test_modules_and_score(both):
    out = both.run("modules", both.estimate, "--labels", "label")
    found = scena.modules(both.fit, labels="label")
    assert found.modules["module"].equals(table(out, "modules", "gene")["module"])
    assert_close(found.scores, table(out, "scores", "cell"))
    assert_close(found.activity, table(out, "activity", "label"))

    donor = both.adata.obs["donor"].iloc[0]
    scored = both.run("score", out, both.file, "--where", f"donor={donor}")
    ours = scena.score(found, both.adata[both.adata.obs["donor"] == donor])
    assert list(ours.scores.index) == list(table(scored, "scores")["cell"])
    assert_close(ours.scores, table(scored, "scores", "cell"))
    assert_close(ours.preservation["z_summary"], table(scored, "preservation")["z_summary"])


def test_network(both):
    out = both.run("network", both.estimate, "--top", 100)
    ours = scena.network(both.fit, top=100)
    assert_same_pairs(ours.edges, table(out, "edges"), "partial_correlation")
    assert list(ours.nodes.index) == list(table(out, "nodes")["gene"])


def test_impute(both):
    out = both.run("impute", both.file, "--genes", 110)
    ours = scena.impute(both.adata, genes=110)
    assert list(ours.imputed.index) == list(both.adata.obs_names)
    assert_close(ours.imputed.T, np.load(out / "imputed.npy"))
    assert_close(ours.dispersion, np.load(out / "dispersion.npy")[:, 0])


# The simulated donors have no types of cell, so rounding would decide their clusters.
@pytest.mark.parametrize("both", ["kang"], indirect=True)
def test_cluster(both):
    out = both.run("cluster", both.file, "--correlation", both.estimate, "--clusters", 4)
    ours = scena.cluster(both.adata, correlation=both.fit, clusters=4)
    assert (ours.clusters == table(out, "clusters", "cell")["cluster"]).mean() > 0.995
    assert_close(ours.loadings.abs(), np.abs(np.load(out / "loadings.npy")))


def test_nearest(both):
    cut = both.fit.correlation.iloc[:80, :80].where(lambda values: values.abs() < 0.2, 1.0)
    np.save(both.folder / "cut.npy", cut)
    both.command("nearest", both.folder / "cut.npy", "--out", both.folder / "nearest.npy")
    ours = scena.nearest(cut)
    assert ours.summary["distance"] > 0.1
    assert ours.correlation.index.equals(cut.index)
    assert_close(ours.correlation, np.load(both.folder / "nearest.npy"))


def test_the_command_reads_saved_results(both):
    both.fit.save(both.folder / "saved")
    assert (both.folder / "saved" / "report.html").read_text().startswith("<!")
    out = both.run("modules", both.folder / "saved", "--counts", both.file)
    assert "not the very cells" not in (out / "summary.json").read_text()
    found = scena.modules(both.fit)
    assert_close(found.scores, table(out, "scores", "cell"))
    found.save(both.folder / "found")
    assert_close(
        found.scores, table(both.run("score", both.folder / "found", both.file), "scores", 0)
    )


def test_the_commands_results_load(both):
    loaded = scena.load(both.estimate)
    np.testing.assert_array_equal(loaded.correlation, np.load(both.estimate / "correlation.npy"))
    found = scena.load(both.run("modules", both.estimate))
    assert_close(scena.modules(loaded).scores, found.scores)
    assert found.members == scena.modules(both.estimate).members


def test_priors_from_files_and_memory(kang, data, command, tmp_path):
    kang.copy().write_h5ad(tmp_path / "counts.h5ad")
    gmt, bulk = data / "priors" / "kegg_human.gmt", data / "priors" / "bulk_human.csv.gz"
    flags = ["--genes", 100, "--kegg", gmt, "--bulk", bulk]
    command("correlate", tmp_path / "counts.h5ad", *flags, "--out", tmp_path / "out")
    sets = {row[0]: row[2:] for row in (line.split("\t") for line in gmt.read_text().splitlines())}
    samples = pd.read_csv(bulk, index_col=0).T
    ours = scena.correlate(kang, genes=100, kegg=sets, bulk=samples)
    assert len(ours.summary["matched"]) == 2
    assert_close(ours.correlation, np.load(tmp_path / "out" / "correlation.npy"))
