"""Choosing genes and cells, alike in every command."""

import numpy as np

from support import CommandTest, simulate_counts


class Choosing(CommandTest):
    def names(self, name):
        return (self.folder / name).read_text().splitlines()

    def test_genes_are_excluded_by_pattern_and_included_by_name(self):
        genes = ["RPL3", "Rps4", "MT-CO1", "MTOR", "PRPS1"] + [f"g{g}" for g in range(5, 40)]
        counts = simulate_counts()
        counts[:5] += 20
        counts[39] = np.arange(120) % 30 == 0
        self.write_counts(counts, genes=genes)
        self.write("must.txt", "g39\nRPL3\n")
        for job, patterns in ("correlate", "RP[LS]*,MT-*"), ("impute", "^RP[LS],^MT-"):
            flags = ["--genes", 4, "--exclude", patterns, "--include", "must.txt", "--out", job]
            self.scena(job, "counts.csv", *flags)
            self.assertEqual(self.names(f"{job}/genes.txt"), ["RPL3", "MTOR", "PRPS1", "g39"])
        notes = self.scena("cluster", "counts.csv", "--exclude", "RP*,none", "--out", "c").stderr
        self.assertIn("'none' excludes 0 genes", notes)
        self.assertEqual(self.names("c/genes.txt"), genes[2:])

    def test_variable_genes_are_those_that_vary_for_their_mean(self):
        rng = np.random.default_rng(1)
        shapes = np.where(np.arange(300) % 15 == 0, 0.3, 10)[:, None]
        levels = rng.lognormal(0.5, 0.7, (300, 1)) * rng.gamma(shapes, 1 / shapes, (300, 500))
        path = self.write_counts(rng.poisson(levels))
        self.scena("correlate", path, "--genes", 20, "--variable", "--out", "out")
        self.assertEqual(self.names("out/genes.txt"), [f"g{g}" for g in range(0, 300, 15)])

    def test_cells_by_value_and_groups_by_several_columns(self):
        counts = simulate_counts(cells=360)
        self.write_counts(counts)
        rows = "".join(f"c{c},type {c % 3},d{c % 4}\n" for c in range(360))
        self.write("cells.csv", "cell,type,donor\n" + rows)
        job = ["correlate", "counts.csv", "--cells", "cells.csv"]
        self.scena(*job, "--where", "type=type 0,Type 1", "--where", "donor!=d2", "--out", "some")
        kept = [c for c in range(360) if c % 3 < 2 and c % 4 != 2]
        self.scena("correlate", self.write_counts(counts[:, kept], "few.csv"), "--out", "few")
        some, few = (np.load(self.folder / out / "correlation.npy") for out in ("some", "few"))
        np.testing.assert_allclose(some, few, atol=1e-5)
        self.scena("modules", "some", "--out", "modules")
        scored = [row["cell"] for row in self.table("modules/scores.tsv")]
        self.assertEqual(scored, [f"c{c}" for c in kept])
        self.refused(*job, "--where", "type=B", "--out", "out", saying=["'B'", "'type 2'"])

        self.scena(*job, "--group-by", "type,donor", "--out", "by")
        groups = self.summary("by")["groups"]
        self.assertEqual([group["cells"] for group in groups], [30] * 12)
        self.assertEqual(groups[1]["name"], "type 1, d1")

    def test_a_list_against_all_finds_its_partners_in_every_block(self):
        rng = np.random.default_rng(1)
        logs = rng.normal(size=(2200, 400))
        logs[::20] = 0.8 * rng.normal(size=400) + 0.6 * logs[::20]
        self.write_counts(rng.poisson(3 * np.exp(0.7 * logs)))
        job = ["correlate", "counts.csv", "--genes", "all"]
        self.scena(*job, "--against-all", "g40,g7", "--out", "list")
        self.scena(*job, "--out", "all")
        self.assertEqual(self.names("list/listed.txt"), ["g7", "g40"])
        listed = np.load(self.folder / "list/against_all.npy")
        whole = np.load(self.folder / "all/correlation.npy")[[7, 40]]
        np.testing.assert_allclose(listed, whole, atol=0.12)
        edges = [(edge["gene_a"], int(edge["gene_b"][1:])) for edge in self.table("list/edges.tsv")]
        true = [b for a, b in edges if a == "g40" and b % 20 == 0]
        self.assertEqual(sorted(true), [g for g in range(0, 2200, 20) if g != 40])
        self.assertLess(len(edges), 1.15 * len(true))
