"""No input or unrelated file is lost, and what was written can be read again."""

import shutil

import h5py
import numpy as np
from support import CommandTest, simulate_counts, snapshot

CORRELATE = ["correlate", "counts.csv", "--out", "out"]


class DataSafety(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_counts()

    def test_a_list_inside_the_result_is_not_replaced(self):
        self.scena(*CORRELATE)
        before = snapshot(self.folder)
        for flag in "--include", "--against-all", "--kegg":
            with self.subTest(flag):
                self.refused(*CORRELATE, flag, "out/genes.txt", saying="another --out")
                self.assertEqual(snapshot(self.folder), before)

    def test_a_reused_gene_list_is_backed_up_if_it_changes(self):
        self.scena(*CORRELATE)
        self.scena(*CORRELATE, "--genes", "out/genes.txt")
        self.assertEqual(list(self.folder.glob("out/*.backup")), [])
        edited = "g5\ng1\ng2\ng3\nabsent\n"
        self.write("out/genes.txt", edited)
        self.scena(*CORRELATE, "--genes", "out/genes.txt")
        self.assertEqual((self.folder / "out/genes.txt.backup").read_text(), edited)

    def test_simulate_keeps_the_files_that_it_replaces(self):
        job = "simulate --genes 9 --cells 20 --out x.mtx --truth t.npy --labels l.tsv".split()
        names = ["l.tsv", "t.npy", "x.genes.tsv", "x.mtx"]
        for name in names:
            self.write(name, name)
        self.scena(*job)
        self.scena(*job)
        self.assertEqual([p.read_text() for p in sorted(self.folder.glob("*.backup*"))], names)

    def test_nearest_keeps_the_file_that_it_replaces_and_its_input(self):
        self.scena(*CORRELATE)
        counts = (self.folder / "counts.csv").read_bytes()
        self.scena("nearest", "out", "--out", "counts.csv")
        self.assertEqual((self.folder / "counts.csv.backup").read_bytes(), counts)
        shutil.copy(self.folder / "out/correlation.npy", self.folder / "m.npy")
        for matrix, out in ("m.npy", "./m.npy"), ("out", "out/variance.npy"):
            self.refused("nearest", matrix, "--out", out, saying="another --out")

    def test_a_label_with_a_newline_is_read_back(self):
        self.scena("simulate", "--genes", 150, "--cells", 600, "--density", 0.7, "--out", "x.h5ad")
        with h5py.File(self.folder / "x.h5ad", "r+") as file:
            labels = ['T\n"cell"', "B\n\ncell"] * 300
            file["obs"].create_dataset("kind", data=labels, dtype=h5py.string_dtype())
        self.scena("correlate", "x.h5ad", "--out", "estimate")
        self.scena("modules", "estimate", "--labels", "kind", "--out", "modules")
        self.assertIn('"B\n\ncell"', (self.folder / "modules/activity.tsv").read_text())
        self.scena("score", "modules", "x.h5ad", "--out", "scores")
        self.assertEqual(len(self.table("scores/scores.tsv")), 600)


class CellTables(CommandTest):
    def test_only_the_listed_cells_are_kept(self):
        counts = simulate_counts()
        self.write_counts(counts)
        self.write_counts(counts[:, :40], name="passed.csv")
        self.scena("correlate", "passed.csv", "--out", "expected")
        expected = np.load(self.folder / "expected/correlation.npy")
        for header, ending in ("cell,batch\n", ",a\n"), ("", "\n"):
            self.write("qc.csv", header + "".join(f"c{c}{ending}" for c in reversed(range(40))))
            self.scena(*CORRELATE, "--cells", "qc.csv")
            np.testing.assert_allclose(np.load(self.folder / "out/correlation.npy"), expected)
            dropped = [row["name"] for row in self.table("out/dropped.tsv")]
            self.assertEqual(dropped, [f"c{c}" for c in range(40, 120)])
            self.assertNotIn("changed", self.scena("modules", "out", "--out", "modules").stderr)

    def test_a_table_of_other_cells_is_refused(self):
        self.write_counts()
        self.write("other.csv", "cell,batch\n" + "".join(f"c{c},a\n" for c in range(110, 200)))
        self.refused(*CORRELATE, "--cells", "other.csv", saying="lacks 110")
