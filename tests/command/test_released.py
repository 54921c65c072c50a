"""What users stored with a release still opens.

tests/released/format1 is what scena 0.1.0 wrote for these commands:

    scena simulate --genes 40 --cells 120 --density 0.8 --out counts.csv
    scena correlate counts.csv --out format1 --genes 36
"""

import shutil

import numpy as np
from support import ROOT, CommandTest


class Format1(CommandTest):
    def assert_opens(self, folder):
        genes = (folder / "genes.txt").read_text().splitlines()
        row = np.load(folder / "correlation.npy")[0]
        line = self.scena("query", folder, genes[0], "--top", 1).stdout.splitlines()[1].split("\t")
        edges = [e for e in self.table(folder / "edges.tsv") if e["gene_a"] == genes[0]]
        edges.sort(key=lambda edge: -abs(float(edge["z"])))
        best = edges[0]["gene_b"] if edges else genes[1 + abs(row[1:]).argmax()]
        self.assertEqual(line[:2], [best, f"{row[genes.index(best)]:.4f}"])
        self.scena("inspect", folder)
        self.scena("nearest", folder, "--out", "nearest.npy")
        self.scena("modules", folder, "--out", "modules")
        self.assertEqual([row["gene"] for row in self.table("modules/modules.tsv")], genes)
        self.scena("network", folder, "--top", 20, "--out", "network")
        self.assertEqual(self.summary("network")["chosen_by"], "support")
        self.scena("network", folder, "--ebic", "--top", 20, "--out", "network")
        self.assertEqual(self.summary("network")["ranked_by"], "variance")

    def test_it_opens_finds_its_counts_and_can_be_replaced(self):
        released = shutil.copytree(ROOT / "tests/released", self.folder / "released")
        self.assert_opens(released / "format1")
        self.assertEqual(len(self.table("modules/scores.tsv")), 120)
        job = ["cluster", released / "counts.csv", "--correlation", released / "format1"]
        self.scena(*job, "--clusters", 3, "--out", "clusters")
        self.assertEqual(self.summary("clusters")["genes"], 36)
        self.scena("correlate", released / "counts.csv", "--out", released / "format1")
        self.assertEqual(list(released.glob("format1/*.backup")), [])

    def test_one_of_real_data_opens(self):
        self.assert_opens(self.data("released/format1"))
