"""Results in a session, in a pickle and in a folder, and the functions' help."""

import gc
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

import scena

WORKFLOWS = "correlate compare modules score network impute cluster nearest".split()


@pytest.fixture(scope="module")
def results(simulated, fit):
    found = scena.modules(fit, labels="label")
    sets = {"first": found.members["module1"], "second": found.members["module2"]}
    return [
        fit,
        found,
        scena.compare(simulated, condition="condition", replicates="donor"),
        scena.score(sets, simulated, labels="label"),
        scena.network(fit, labels="label", kegg=sets),
        scena.impute(simulated),
        scena.cluster(simulated, clusters=3),
        scena.nearest(fit),
    ]


def frames_of(result):
    names = [name for name in vars(type(result)) if name[0] != "_" and hasattr(result, name)]
    values = {name: getattr(result, name) for name in [*names, "dropped"]}
    return {
        k: pd.DataFrame(v) for k, v in values.items() if isinstance(v, (pd.DataFrame, pd.Series))
    }


@pytest.mark.parametrize("number", range(len(WORKFLOWS)))
def test_a_result_survives_a_pickle_and_a_folder(results, number, tmp_path):
    result = results[number]
    result.save(tmp_path / "out")
    for other in pickle.loads(pickle.dumps(result)), scena.load(tmp_path / "out"):
        assert type(other) is type(result) and repr(other) == repr(result)
        assert frames_of(other).keys() == frames_of(result).keys() > {"dropped"}
        for name, frame in frames_of(result).items():
            pd.testing.assert_frame_equal(
                frames_of(other)[name], frame, check_dtype=False, rtol=1e-4
            )
    assert type(result).__name__ in result._repr_html_()


def test_a_matrix_outlives_its_result_and_cannot_be_changed(adata, fit):
    values = scena.correlate(adata, group_by="condition").groups.popitem()[1].correlation.to_numpy()
    gc.collect()
    assert np.allclose(np.diag(values), 1)
    with pytest.raises(ValueError, match="read-only"):
        np.fill_diagonal(fit.correlation.to_numpy(), 0)


def test_groups(adata):
    result = scena.correlate(adata, group_by=["condition", "label"], genes=60)
    assert len(result.groups) == 6
    with pytest.raises(AttributeError, match=r"`\.groups\["):
        result.correlation
    with pytest.raises(scena.InputError, match=r"`\.groups\["):
        scena.regulons(result, regulators=["gene1"])
    name, group = result.groups.popitem()
    assert len(scena.modules(group).scores) == group.summary["cells"] < 300
    assert name in set(result.partners(result.groups[name].genes[0])["group"])
    assert list(pickle.loads(pickle.dumps(result)).groups) == list(result.groups)


def test_saving_destroys_nothing_else(fit, tmp_path):
    fit.save(tmp_path / "out")
    with pytest.raises(scena.InputError, match="would destroy"):
        scena.modules(fit).save(tmp_path / "out")
    fit.save_page(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text() == (tmp_path / "out" / "report.html").read_text()


def test_released_folders_load(data):
    loaded = scena.load(data / "released" / "format1")
    assert loaded.correlation.shape == (len(loaded.genes),) * 2
    assert "pairs are edges" in repr(loaded)


def test_a_page_names_settings_as_python_does(fit):
    assert "`counts`" in " ".join(scena.modules(fit.correlation).notes)


def test_threads_and_numpy_are_left_alone(adata, fit):
    threadpoolctl = pytest.importorskip("threadpoolctl")
    before = [each["num_threads"] for each in threadpoolctl.threadpool_info()]
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(scena.correlate, [adata] * 3):
            np.testing.assert_allclose(result.correlation, fit.correlation, atol=1e-4)
    assert [each["num_threads"] for each in threadpoolctl.threadpool_info()] == before


def test_h5py_keeps_its_compression(adata, fit, tmp_path):
    for name in "first.h5ad", "second.h5ad":
        adata.write_h5ad(tmp_path / name, compression="lzf")
        assert scena.correlate(tmp_path / name).summary["fingerprint"] == fit.summary["fingerprint"]


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_the_arguments_are_the_librarys_settings(workflow):
    function = getattr(scena, workflow)
    arguments = {name.rstrip("_") for name in inspect.signature(function).parameters}
    assert arguments == {each.name for each in scena._core.Job(workflow).settings()} | {"progress"}
    assert "Seed of all random choices. Default: 1." in function.__doc__
    if tool := getattr(scena.tl, workflow, None):
        assert {"threads", "key_added"} < set(inspect.signature(tool).parameters)


def test_results_of_earlier_releases_are_migrated(data):
    released = data / "released/format1_0.2.0"
    for directory in filter(Path.is_dir, released.iterdir()):
        assert scena.load(directory).summary["format_version"] == 2
    annotated = anndata.read_h5ad(released / "annotated.h5ad")
    assert scena.get.result(annotated, "scena_correlation").edges.columns[-1] == "flag"
    assert scena.get.result(annotated, "scena_modules").members["module1"]


def test_gene_weights_are_used(simulated):
    first, second = simulated.var_names[:2]
    sets = {
        "first": [first],
        "second": [second],
        "dict": {first: 3, second: -4},
        "series": pd.Series({first: 3.0, second: -4.0}),
    }
    scores = scena.score(sets, simulated).scores
    for name in "dict", "series":
        assert (scores[name] - 0.6 * scores["first"] + 0.8 * scores["second"]).abs().max() < 1e-4
