"""What a user of scanpy runs in scena's place. Imports and just-in-time compiling do not count.

pearson FILE GENES OUT    Pearson's correlation of log values, for the genes of highest mean
cluster FILE              PCA, neighbours and Leiden, as scanpy's tutorial has them
"""

import sys
import time

import anndata
import numpy
import scanpy
import threadpoolctl


def normalise(data: anndata.AnnData) -> None:
    scanpy.pp.normalize_total(data)
    scanpy.pp.log1p(data)


def pearson(data: anndata.AnnData, genes: str, out: str) -> None:
    """In float and in place, which is quicker than numpy.corrcoef and takes a third the memory."""
    chosen = numpy.sort(numpy.argsort(-numpy.ravel(data.X.sum(axis=0)))[: int(genes)])
    normalise(data)
    logs = (data.X if len(chosen) == data.n_vars else data.X[:, chosen]).toarray()
    logs -= logs.mean(axis=0)
    correlation = logs.T @ logs
    scale = 1 / numpy.sqrt(numpy.maximum(correlation.diagonal(), 1e-20))
    correlation *= scale
    correlation *= scale[:, None]
    numpy.save(out, correlation)


def cluster(data: anndata.AnnData) -> None:
    normalise(data)
    if data.n_vars > 2000:
        scanpy.pp.highly_variable_genes(data, n_top_genes=2000)
    scanpy.pp.pca(data)
    scanpy.pp.neighbors(data)
    scanpy.tl.leiden(data, flavor="igraph", n_iterations=2)


def main(name: str, file: str, *arguments: str) -> None:
    def run(data: anndata.AnnData) -> None:
        data.X = data.X.astype(numpy.float32, copy=False)
        pearson(data, *arguments) if name == "pearson" else cluster(data)

    # Past 8,192 cells the neighbours take another route, which must be compiled too.
    cells, genes = (9_000, 500) if name == "cluster" else (100, 100)
    run(anndata.read_h5ad(file, backed="r")[:cells, :genes].to_memory())
    start = time.perf_counter()
    run(anndata.read_h5ad(file))
    print(f"seconds={time.perf_counter() - start}")
    blas = next(pool for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas")
    print(f"blas={blas['internal_api']} {blas['version']} {blas.get('architecture', '')}")


main(*sys.argv[1:])
