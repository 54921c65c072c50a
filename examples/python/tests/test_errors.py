"""Bad input, notes, progress and Ctrl-C."""

import logging
import signal
import threading
import time

import numpy as np
import pytest

import scena


@pytest.mark.parametrize(
    "settings, error, message",
    [
        ({"fdr": 2}, scena.SettingError, "`fdr` must be from 0 to 1"),
        ({"method": "magic"}, scena.SettingError, "`method` takes one of 'scena'"),
        ({"link": "fisher"}, scena.SettingError, '`method="paper-ridge"`'),
        ({"genes": []}, scena.SettingError, "empty"),
        ({"genes": [1, 2]}, TypeError, "names or a mask"),
        ({"genes": [True, False]}, ValueError, "a mask of 2 genes"),
        ({"covariates": "batch"}, ValueError, "no column 'batch'"),
        ({"where": {"label": []}}, ValueError, "no value of 'label'"),
        ({"where": np.ones(1600, bool)}, TypeError, r"adata\[mask\]"),
        ({"threads": [1]}, TypeError, "`threads` takes no list"),
        ({"genes_in_rows": True}, ValueError, "knows its genes"),
        ({"memory": "10K"}, MemoryError, "`memory`"),
        ({"gene": 5}, TypeError, "gene"),
    ],
)
def test_bad_settings(adata, settings, error, message):
    with pytest.raises(error, match=message):
        scena.correlate(adata, **settings)


def test_bad_counts(adata, tmp_path):
    def refused(counts, message, error=scena.InputError):
        with pytest.raises(error, match=message):
            scena.correlate(counts)

    dense, damaged = adata.X.toarray(), adata.X.copy()
    damaged.indices[7] = 10_000
    refused(damaged, "out of the range")
    refused(dense - 1, "negative")
    refused(np.log1p(dense), "`values")
    refused(np.where(dense == 2, np.nan, dense), "not a finite count")
    refused(dense[0], "cells x genes")
    refused(dense[:2], "at least 3")
    refused(dense.astype(complex), "give numbers")
    refused(adata[:0], "empty")
    refused(adata.to_df().reset_index(), "holds no numbers")
    refused(tmp_path / "missing.h5ad", "missing.h5ad")
    refused({"a": 1}, "not dict", TypeError)


def test_bad_matrices(adata, fit):
    for matrix, message in [
        (np.ones((2, 3)), "genes x genes"),
        (np.triu(np.ones((3, 3))), "symmetric"),
        (np.full((3, 3), np.nan), "not finite"),
        (fit.correlation.iloc[::-1], "other genes in its rows"),
        (scena.modules(fit), "holds no correlations"),
    ]:
        with pytest.raises(scena.InputError, match=message):
            scena.nearest(matrix)
    with pytest.raises(scena.SettingError, match="`lambda_`"):
        scena.network(fit.correlation)
    with pytest.raises(TypeError, match="not AnnData"):
        scena.modules(adata)
    with pytest.raises(scena.InputError, match="no gene 'CD79A'"):
        fit.partners("CD79A")


class Store:
    """A matrix on disk, which calls `on_read` for each part."""

    def __init__(self, values, on_read):
        self.values, self.shape, self.on_read = values, values.shape, on_read

    def __getitem__(self, rows):
        self.on_read()
        return self.values[rows]


def test_an_error_of_the_store_comes_through(adata):
    def fail():
        raise OSError("the disk is gone")

    with pytest.raises(OSError, match="the disk is gone"):
        scena.correlate(Store(adata.X, fail))


def test_ctrl_c_stops_the_work(adata, fit):
    reads = []

    def interrupt():
        reads.append(None)
        if len(reads) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.2)

    with pytest.raises(KeyboardInterrupt):
        scena.correlate(Store(adata.X, interrupt))
    # One pass has 16 parts.
    assert len(reads) < 16
    assert scena.correlate(adata).edges.shape == fit.edges.shape


def test_python_runs_while_the_library_does(adata, monkeypatch):
    stages = set()
    monkeypatch.setattr("scena._running.POLL_SECONDS", 0.001)
    monkeypatch.setattr("scena._running.ProgressBar.show", lambda _, stage, __: stages.add(stage))
    scena.impute(adata, method="wedge", threads=1)
    assert stages - {""}


def test_long_work_shows_a_bar(adata, monkeypatch, capsys):
    monkeypatch.setattr("scena._running.SECONDS_BEFORE_BAR", 0)
    for progress in True, False:
        scena.correlate(Store(adata.X, lambda: time.sleep(0.01)), progress=progress)
        assert ("scena.correlate" in capsys.readouterr().err) == progress


def test_notes_are_logged(adata, caplog):
    with caplog.at_level(logging.INFO, "scena"):
        result = scena.correlate(adata)
    assert caplog.messages == result.notes
    assert "120 genes x 1600 cells" in caplog.text


def test_noise_is_warned_of():
    with pytest.warns(scena.ScenaWarning, match="noise") as caught:
        scena.correlate(np.random.default_rng(1).poisson(2, (300, 40)))
    assert caught[0].filename == __file__


def test_counts_that_changed_in_place_are_not_scored(adata):
    result = scena.correlate(adata)
    adata.X.data[:] = np.log1p(adata.X.data)
    with pytest.warns(scena.ScenaWarning, match="have changed"):
        found = scena.modules(result)
    with pytest.raises(AttributeError, match="pass `counts`"):
        found.scores
    assert result.partners(result.edges["gene_a"][0])["cells"].isna().all()
