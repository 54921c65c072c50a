"""Writes a CSV of genes by cells as a minimal .h5ad. Arguments: the output, then the table."""

import gzip
import sys

import h5py
import numpy
import scipy.sparse


def main(out: str, table: str) -> None:
    with gzip.open(table, "rt") as lines:
        cells = next(lines).rstrip().split(",")[1:]
        rows = [line.split(",", 1) for line in lines]
    values = numpy.loadtxt([row[1] for row in rows], delimiter=",", dtype=numpy.float32)
    counts = scipy.sparse.csr_matrix(values.T)

    def encoded(node: h5py.HLObject, kind: str, version: str) -> h5py.HLObject:
        node.attrs.update({"encoding-type": kind, "encoding-version": version})
        return node

    with h5py.File(out, "w") as file:
        encoded(file, "anndata", "0.1.0")
        matrix = encoded(file.create_group("X"), "csr_matrix", "0.1.0")
        matrix.attrs["shape"] = counts.shape
        matrix.update(data=counts.data, indices=counts.indices, indptr=counts.indptr)
        for key, names in ("obs", cells), ("var", [row[0] for row in rows]):
            frame = encoded(file.create_group(key), "dataframe", "0.2.0")
            frame.attrs.update({"_index": "_index", "column-order": []})
            index = frame.create_dataset("_index", data=names, dtype=h5py.string_dtype())
            encoded(index, "string-array", "0.2.0")


main(*sys.argv[1:])
