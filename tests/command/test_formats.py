"""The readers, against files that h5py, SciPy, NumPy and gzip write or read."""

import gzip
import json
import os
import resource
import zipfile

import h5py
import numpy as np
import scipy.io
from scipy import sparse
from support import CommandTest, simulate_counts

COUNTS = simulate_counts(30, 70) * (np.random.default_rng(1).random((30, 70)) < 0.4)
GENES = [f"G{g}" for g in range(30)]
CELLS = [f"c{c}" for c in range(70)]
TEXT = h5py.string_dtype()


def add_sparse(file, name, matrix, index_type="i4", **storage):
    group = file.create_group(name)
    group.attrs.update({"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape})
    group.create_dataset("data", data=matrix.data, **storage)
    group.create_dataset("indices", data=matrix.indices, dtype=index_type, **storage)
    group.create_dataset("indptr", data=matrix.indptr, dtype=index_type, **storage)
    return group


def add_frame(file, name, index, **columns):
    group = file.create_group(name)
    group.attrs["_index"] = "_index"
    for key, values in {"_index": index, **columns}.items():
        group.create_dataset(key, data=values, dtype=TEXT)
    return group


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


class FormatTest(CommandTest):
    def inspect(self, path, *flags):
        return json.loads(self.scena("inspect", path, "--json", *flags).stdout)

    def h5ad(self, genes=GENES, cells=CELLS, **var):
        file = h5py.File(self.folder / "x.h5ad", "w")
        add_frame(file, "obs", cells)
        add_frame(file, "var", genes, **var)
        return file

    def assert_reads_counts(self, path, *flags):
        """Through the copy of the counts in the .h5ad that scena writes."""
        options = "--method pearson --genes all --format h5ad --out out".split()
        self.scena("correlate", path, *options, *flags)
        with h5py.File(self.folder / "out/result.h5ad") as file:
            arrays = tuple(file["X"][name][:] for name in ("data", "indices", "indptr"))
            read = sparse.csr_matrix(arrays, file["X"].attrs["shape"])
            np.testing.assert_array_equal(read.toarray().T, COUNTS)
            self.assertEqual(list(file["var/_index"].asstr()), GENES)
            self.assertEqual(list(file["obs/_index"].asstr()), CELLS)

    def assert_refused_in_little_memory(self, path, saying):
        # Each thread would take its own share of the address space.
        options = {"preexec_fn": limit_memory, "env": {**os.environ, "OPENBLAS_NUM_THREADS": "1"}}
        message = self.scena("inspect", path, "--threads", 1, code=1, **options).stderr
        self.assertIn(str(path), message)
        self.assertIn(saying, message)


class Hdf5(FormatTest):
    def test_every_layout_type_and_compression(self):
        storages = [{}, {"compression": "gzip", "shuffle": True}, {"compression": "lzf"}]
        storages += [{"compression": "gzip", "fletcher32": True}]
        types = ["f4", "i8", "u2", "f8", ">i4", "u1"]
        for number, storage in enumerate(storages * 3):
            layout, values = number // 4, COUNTS.T.astype(types[number % 6])
            with self.subTest(layout=layout, storage=storage, type=values.dtype):
                with self.h5ad() as file:
                    if layout == 0:
                        file.create_dataset("X", data=values, chunks=(16, 7), **storage)
                    else:
                        matrix = [sparse.csr_matrix, sparse.csc_matrix][layout - 1](COUNTS.T)
                        matrix.data = matrix.data.astype(values.dtype)
                        add_sparse(
                            file, "X", matrix, ["i4", "i8"][number % 2], chunks=(20,), **storage
                        )
                self.assert_reads_counts("x.h5ad")

    def test_counts_are_found_among_the_layers(self):
        with self.h5ad([f"ENSG{g:011d}" for g in range(30)], feature_name=GENES) as file:
            file["X"] = np.log1p(COUNTS.T)
            file["layers/ambiguous"] = COUNTS.T // 4
            file["layers/scaled"] = COUNTS.T - 1
            file["layers/spliced"] = COUNTS.T
        self.assert_reads_counts("x.h5ad")
        self.assertIn("using --layer spliced", self.summary("out")["notes"][0])
        total = self.inspect("x.h5ad", "--layer", "X")["total"]
        self.assertAlmostEqual(total, np.log1p(COUNTS).sum(), places=2)
        self.refused("inspect", "x.h5ad", "--layer", "scaled", saying=["layers/scaled", "negative"])
        self.refused("inspect", "x.h5ad", "--layer", "raw", saying=["no layer 'raw'", "'spliced'"])

    def test_numbered_keys_and_annotations(self):
        with h5py.File(self.folder / "x.h5ad", "w") as file:
            for name, index, columns in ("obs", CELLS, ["", "a/b"]), ("var", GENES, [""]):
                file.create_dataset(f"{name}/columns", data=columns, dtype=TEXT)
                file.create_dataset(f"{name}/column_0/values", data=index, dtype=TEXT)
                file[f"{name}/column_0/mask"] = np.zeros(len(index), bool)
                file[name].attrs["df:index"] = 0
            file["obs/column_1/codes"] = np.arange(70, dtype="i1") % 3 - 1
            file.create_dataset("obs/column_1/categories", data=["T", "β"], dtype=TEXT)
            file.create_dataset("layers/keys", data=["counts"], dtype=TEXT)
            file["layers/item_0"] = COUNTS.T
        self.assert_reads_counts("x.h5ad")
        self.scena("correlate", "x.h5ad", "--method", "pearson", "--group-by", "a/b", "--out", "by")
        groups = [(group["name"], group["cells"]) for group in self.summary("by")["groups"]]
        self.assertEqual(groups, [("T", 23), ("β", 23)])

    def test_loom(self):
        with h5py.File(self.folder / "x.loom", "w") as file:
            file.create_dataset("matrix", data=COUNTS, chunks=(8, 8), compression="gzip")
            file["row_attrs/Gene"] = np.array(["&#71;0", *GENES[1:]], "S")
            file["col_attrs/CellID"] = np.array(CELLS, "S")
        self.assert_reads_counts("x.loom")

    def test_10x_with_antibodies_and_descending_genes(self):
        matrix = sparse.csc_matrix(np.vstack([COUNTS, np.ones(70)])[::-1])
        matrix.indices = 30 - matrix.indices
        with h5py.File(self.folder / "x.h5", "w") as file:
            group = add_sparse(file, "matrix", matrix, "u4", compression="gzip", shuffle=True)
            group["shape"], group["barcodes"] = matrix.shape, np.array(CELLS, "S")
            group["features/id"] = np.array([f"id{g}" for g in range(31)], "S")
            group["features/name"] = np.array([*GENES, "G0"], "S")
            kinds = ["Gene Expression"] * 30 + ["Antibody Capture"]
            group["features/feature_type"] = np.array(kinds, "S")
        self.assert_reads_counts("x.h5")
        self.assertIn("Antibody Capture", self.table("out/dropped.tsv")[0]["reason"])

    def test_damage_is_refused(self):
        def damaged(key, at, value):
            with self.h5ad() as file:
                add_sparse(file, "X", sparse.csr_matrix(COUNTS.T * 1.0), "i8")[key][at] = value
            return "x.h5ad"

        for key, at, value, saying in [
            ("indices", 5, 30, "out of the range"),
            ("indices", 5, 2**32 + 1, "out of the range"),
            ("indptr", -1, 2**40, "offsets do not fit"),
            ("indptr", 3, 0, "offsets do not fit"),
            ("data", 9, np.nan, "not a finite count"),
        ]:
            self.assert_refused_in_little_memory(damaged(key, at, value), saying)
        whole = (self.folder / damaged("data", 0, 1)).read_bytes()
        self.assert_refused_in_little_memory(self.write("cut.h5ad", whole[:-999]), "cut off")
        heap = whole.index(b"GCOL") + 16
        zeroed = whole[:heap] + bytes(200) + whole[heap + 200 :]
        self.assert_refused_in_little_memory(self.write("heap.h5ad", zeroed), "string heap")
        oversized = whole[: heap + 8] + (2**40).to_bytes(8, "little") + whole[heap + 16 :]
        self.assert_refused_in_little_memory(self.write("heap.h5ad", oversized), "string heap")

    def test_absurd_sizes_are_refused(self):
        for rows, saying in (10**8, "claims more values"), (10**12, "at most"):
            with self.h5ad() as file:
                del file["obs/_index"]
                file.create_dataset("obs/_index", (rows,), TEXT, chunks=(1000,))
                file.create_dataset("X", (rows, 30), "f4", chunks=(100, 30))
            self.assert_refused_in_little_memory("x.h5ad", saying)

    def test_a_matrix_that_cannot_stream_obeys_the_budget(self):
        with self.h5ad() as file:
            add_sparse(file, "X", sparse.csc_matrix(COUNTS.T))
        self.refused("inspect", "x.h5ad", "--memory", "4K", saying=["CSC", "tocsr"])


class Hdf5Kinds(FormatTest):
    def test_other_modalities_under_any_label(self):
        for column, gene, other in [
            ("feature_types", "GEX", "ADT"),
            ("modality", "rna", "ATAC"),
            ("feature_type", "Gene Expression", "Negative Control Codeword"),
            ("feature_type", "protein_coding", "Antibody Capture"),
        ]:
            with self.h5ad([*GENES, "CD3"], **{column: [gene] * 30 + [other]}) as file:
                file["X"] = np.vstack([COUNTS, np.full(70, 50)]).T
            self.assert_reads_counts("x.h5ad")
            self.assertIn(other, self.table("out/dropped.tsv")[0]["reason"])

    def test_raw_gets_its_symbols(self):
        numbers, ids = list(map(str, range(30))), [f"ENSG{g:011d}" for g in range(30)]
        for var, raw in [
            ({"genes": GENES}, {"index": numbers}),
            ({"genes": GENES[:9]}, {"index": numbers, "features": GENES}),
            ({"genes": ids[::-1], "feature_name": GENES[::-1]}, {"index": ids}),
        ]:
            with self.h5ad(**var) as file:
                file["X"] = np.log1p(COUNTS.T)[:, : len(var["genes"])]
                file["raw/X"] = COUNTS.T
                add_frame(file, "raw/var", **raw)
            self.assert_reads_counts("x.h5ad")

    def test_layers_are_chosen_by_meaning_or_asked_for(self):
        def write(**layers):
            with self.h5ad() as file:
                file["X"] = np.log1p(COUNTS.T)
                for name, values in layers.items():
                    file[f"layers/{name}"] = values.T
            return "x.h5ad"

        self.assert_reads_counts(write(mature=COUNTS // 2, total=COUNTS))
        self.assert_reads_counts(write(binary=np.sign(COUNTS), raw_data=COUNTS))
        self.assert_reads_counts(write(a=np.sign(COUNTS), b=COUNTS, c=COUNTS))
        self.refused("inspect", write(a=COUNTS // 2, b=COUNTS), saying=["'a' or 'b'", "--layer"])

    def test_a_user_block(self):
        with h5py.File(self.folder / "x.h5ad", "w", userblock_size=2048) as file:
            add_frame(file, "obs", CELLS)
            add_frame(file, "var", GENES)
            file.create_dataset("X", data=COUNTS.T, compression="gzip")
        self.assert_reads_counts("x.h5ad")

    def test_h5mu_with_annotations_of_all_modalities(self):
        with h5py.File(self.folder / "x.h5mu", "w") as file:
            add_frame(file, "obs", ["extra", *CELLS[::-1]], donor=["a"] * 41 + ["b"] * 30)
            for name, genes in ("prot", ["CD3", "CD4"]), ("rna", GENES):
                add_frame(file, f"mod/{name}/obs", CELLS)
                add_frame(file, f"mod/{name}/var", genes)
                file[f"mod/{name}/X"] = COUNTS.T[:, : len(genes)]
        self.assert_reads_counts("x.h5mu")
        self.assertEqual(self.inspect("x.h5mu", "--layer", "prot/X")["genes"], 2)
        self.scena("correlate", "x.h5mu", "--method=pearson", "--group-by=donor", "--out=by")
        groups = [(group["name"], group["cells"]) for group in self.summary("by")["groups"]]
        self.assertEqual(groups, [("b", 30), ("a", 40)])

    def test_one_genome_of_a_10x_file(self):
        matrix = sparse.csc_matrix(np.vstack([COUNTS, np.ones(70)]))
        with h5py.File(self.folder / "x.h5", "w") as file:
            group = add_sparse(file, "matrix", matrix)
            group["shape"], group["barcodes"] = matrix.shape, np.array(CELLS, "S")
            group["features/id"] = np.array([*GENES, "Actb"], "S")
            group["features/genome"] = np.array(["GRCh38"] * 30 + ["mm10"], "S")
        self.assert_reads_counts("x.h5", "--layer", "GRCh38")
        self.refused("inspect", "x.h5", "--layer", "hg19", saying="'GRCh38', 'mm10'")

    def write_filtered(self, number, chunk):
        with self.h5ad() as file:
            storage = {"compression": number, "allow_unknown_filter": True, "chunks": (70, 30)}
            file.create_dataset("X", (70, 30), "i8", **storage).id.write_direct_chunk((0, 0), chunk)
        return "x.h5ad"

    def test_dense_numbers_of_every_type(self):
        for dtype in "i1", "u1", "i2", "u8", ">i2", "f2":
            with self.subTest(dtype):
                with self.h5ad() as file:
                    file.create_dataset("X", data=COUNTS.T.astype(dtype), compression="gzip")
                self.assert_reads_counts("x.h5ad")

    def test_biotypes_and_real_genes_with_misleading_names_are_kept(self):
        symbols = ["grna.1", "nan", *GENES[2:]]
        ids = [f"FBgn{g:07}" for g in range(30)]
        biotypes = ["scRNA", "ribozyme", "TEC", *["protein_coding"] * 27]
        with self.h5ad(ids, feature_name=symbols, feature_type=biotypes) as file:
            file["X"] = COUNTS.T
        self.scena("correlate", "x.h5ad", "--method", "pearson", "--out", "out")
        self.assertEqual((self.folder / "out/genes.txt").read_text().split(), symbols)

    def test_a_filtered_file_precedes_the_raw_directory(self):
        with self.h5ad() as file:
            file["X"] = COUNTS.T
        banner = "%%MatrixMarket matrix coordinate integer general"
        self.write("outs/raw_feature_bc_matrix/matrix.mtx", f"{banner}\n3 3 1\n1 1 1\n")
        (self.folder / "x.h5ad").rename(self.folder / "outs/S1_filtered_feature_bc_matrix.h5")
        self.assert_reads_counts("outs")

    def test_compound_attributes_of_loom_are_skipped(self):
        with h5py.File(self.folder / "x.loom", "w") as file:
            file["matrix"] = COUNTS
            file["row_attrs/Gene"] = np.array(GENES, "S")
            file["col_attrs/CellID"] = np.array(CELLS, "S")
            file["col_attrs/Embedding"] = np.zeros(70, [("_X", "f8"), ("_Y", "f8")])
        self.assert_reads_counts("x.loom")

    def test_zstd(self):
        # A frame of one block that is stored as it is (RFC 8878).
        values = COUNTS.T.astype("<i8").tobytes()
        frame = b"\x28\xb5\x2f\xfd\xa0" + len(values).to_bytes(4, "little")
        frame += (len(values) << 3 | 1).to_bytes(3, "little") + values
        self.assert_reads_counts(self.write_filtered(32015, frame))
        self.refused("inspect", self.write_filtered(32015, frame[:-9]), saying="damaged")

    def test_what_cannot_be_read_is_named(self):
        self.refused("inspect", self.write_filtered(32026, b"?"), saying=["Blosc2", "gzip"])
        store = self.write("x.zarr/.zgroup", "{}").parent
        self.refused("inspect", store, saying=["Zarr", "write_h5ad"])


class Text(FormatTest):
    def test_compressed_files(self):
        text = self.write_counts(COUNTS, genes=GENES).read_bytes()
        packed = gzip.compress(text[:999]) + gzip.compress(text[999:])
        self.assert_reads_counts(self.write("two_members.gz", packed))
        with zipfile.ZipFile(self.folder / "one.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.csv", text)
        self.assert_reads_counts("one.zip")
        with zipfile.ZipFile(self.folder / "one.zip", "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("b.csv", text)
        self.refused("inspect", "one.zip", saying="unzip it")
        self.assert_refused_in_little_memory(self.write("cut.gz", packed[:-4]), "cut off")
        flipped = packed[:-6] + bytes([packed[-6] ^ 1]) + packed[-5:]
        self.assert_refused_in_little_memory(self.write("bit.gz", flipped), "damaged")
        endless = gzip.compress(b"0," * 2**20) * 2000
        self.assert_refused_in_little_memory(self.write("line.gz", endless), "the limit")

    def test_numpy_arrays_of_any_order_and_type(self):
        matrix = np.array([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])
        for array in COUNTS, np.asfortranarray(COUNTS, "f4"), COUNTS.astype("i4"), matrix:
            np.save(self.folder / "a.npy", array)
            found = self.inspect("a.npy")
            self.assertEqual((found["genes"], found["cells"]), array.shape)
            self.assertAlmostEqual(found["total"], array.sum(), places=4)

    def test_each_kind_of_file_is_told_apart(self):
        for text, kind, key, count in [
            ("gene,a,b\nA,1,0\nA,2,3\n", "matrix", "genes", 2),
            ("cell,gene1,gene2,gene3\na,1,0,2\nb,2,3,0\n", "matrix", "genes", 3),
            ("A\tB\nB\tA\nB\tC\n", "network", "edges", 2),
            ("A,B,0.5\nB,C,0.7\n", "network", "edges", 2),
            ("one\tFirst\tA\tB\ntwo\tSecond\tB\tC\tD\n", "gene_sets", "sets", 2),
            ("cell,label\na,x\nb,y\n", "table", "cells", 2),
        ]:
            found = self.inspect(self.write("file.txt", text))
            self.assertEqual((found["kind"], found[key]), (kind, count), text)


class RealFiles(FormatTest):
    def assert_holds(self, path, genes_by_cells, *flags):
        found = self.inspect(path, *flags)
        self.assertEqual((found["genes"], found["cells"]), genes_by_cells.shape, path)
        self.assertEqual(found["nonzeros"], (genes_by_cells != 0).sum(), path)
        np.testing.assert_allclose(found["total"], genes_by_cells.astype(float).sum(), 1e-6)

    def test_10x_and_loom(self):
        for path in self.data("formats").glob("10x*/matrix.mtx*"):
            self.assert_holds(path.parent, scipy.io.mmread(path))
        for name, group in ("v2.h5", "hg19_chr21"), ("v3_probe_matrix.h5", "matrix"):
            with h5py.File(path := self.data("formats/10x_h5") / name) as file:
                arrays = tuple(file[group][key][:] for key in ("data", "indices", "indptr"))
                self.assert_holds(path, sparse.csc_matrix(arrays, file[group]["shape"][:]))
        for path in self.data("formats/loom").iterdir():
            with h5py.File(path) as file:
                self.assert_holds(path, file["matrix"][:])

    def test_h5ad(self):
        for name, place in [
            ("DERIVED_mixology_csc", "X"),
            ("anndataR_example", "layers/counts"),
            ("anndata_v0.5.0", "raw.X"),
            ("anndata_v0.7.0", "X"),
            ("pbmc68k_reduced_new", "raw/X"),
            ("scvi_TM_droplet_mat", "X"),
        ]:
            with h5py.File(path := self.data(f"formats/h5ad/{name}.h5ad")) as file:
                group = file[place]
                by_gene = group.attrs.get("encoding-type") == "csc_matrix"
                arrays = tuple(group[key][:] for key in ("data", "indices", "indptr"))
                shape = group.attrs.get("shape", group.attrs.get("h5sparse_shape"))
                matrix = (sparse.csc_matrix if by_gene else sparse.csr_matrix)(arrays, shape)
            self.assert_holds(path, matrix.T)

    def test_files_without_counts_are_refused_by_name(self):
        for name, saying in [
            ("h5ad/anndata_v0.11.4.h5ad", "no matrix"),
            ("h5ad/cellxgene_nan.h5ad", "negative"),
            ("text/v1_3.gct", "negative"),
            ("10x_h5/v2_multiple_genomes.h5", "--layer"),
        ]:
            self.refused("inspect", self.data("formats") / name, saying=saying)

    def test_awkward_files(self):
        folder = self.data("awkward")
        options = "--method pearson --out out".split()
        for row in self.table(folder / "expected.tsv"):
            with self.subTest(row["what"]):
                flags = [folder / w if "." in w else w for w in row["flags"].split()]
                self.scena("correlate", folder / row["input"], *options, *flags)
                genes = (self.folder / "out/genes.txt").read_text().splitlines()
                self.assertEqual(" ".join(genes), row["genes"])
                self.assertEqual(self.summary("out")["cells"], int(row["cells"]))

    def test_priors(self):
        for name, key, count in [
            ("priors/biogrid_human.tsv.gz", "edges", 908_467),
            ("priors/string_human.tsv.gz", "edges", 230_251),
            ("priors/kegg_human.gmt", "genes", 7974),
            ("formats/string/website_export_current.tsv", "edges", 120),
            ("formats/kegg/c2.cp.kegg.v7.5.1.symbols.gmt", "sets", 186),
        ]:
            self.assertEqual(self.inspect(self.data(name))[key], count)
