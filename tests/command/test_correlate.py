"""scena correlate, simulate and demo."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
from support import COMMAND, CommandTest, simulate_counts, snapshot


class Correlate(CommandTest):
    def matrix(self, out):
        return np.load(self.folder / out / "correlation.npy").astype(float)

    def genes(self, out):
        return (self.folder / out / "genes.txt").read_text().splitlines()

    def assert_valid(self, out):
        matrix = self.matrix(out)
        np.testing.assert_array_equal(matrix, matrix.T)
        np.testing.assert_array_equal(np.diag(matrix), 1)
        self.assertGreater(np.linalg.eigvalsh(matrix)[0], -1e-4)

    def test_the_default_writes_a_valid_result_with_its_evidence(self):
        self.scena("correlate", self.write_counts(), "--out", "out")
        self.assert_valid("out")
        summary = self.summary("out")
        self.assertEqual(summary["format_version"], 2)
        self.assertEqual(list(summary["weights"]), ["factors", "residual"])
        self.assertLessEqual(summary["held_out"]["error"], summary["held_out"]["pearson_error"])
        edges, genes = self.table("out/edges.tsv"), self.genes("out")
        columns = "gene_a gene_b correlation z p fdr low high score flag"
        self.assertEqual(list(edges[0]), columns.split())
        scores = [float(edge["score"]) for edge in edges]
        self.assertEqual(scores, sorted(scores, reverse=True))
        self.assertEqual(summary["verdict"]["grade"], "good")
        self.assertEqual(len(edges), summary["edges"]["significant"])
        matrix = self.matrix("out")
        for edge in edges:
            a, b = genes.index(edge["gene_a"]), genes.index(edge["gene_b"])
            self.assertAlmostEqual(float(edge["correlation"]), matrix[a, b], 6)
            self.assertEqual(float(edge["z"]) > 0, a % 3 == b % 3)
            self.assertTrue(0 < float(edge["p"]) <= float(edge["fdr"]) <= 0.05)
            self.assertTrue(float(edge["low"]) < float(edge["correlation"]) < float(edge["high"]))

    def test_chosen_genes_keep_their_order_and_the_depth_of_all(self):
        counts = simulate_counts()
        counts[:, 5] = counts[7] = 0
        path = self.write_counts(counts)
        self.scena("correlate", path, "--out", "out", "--method", "pearson", "--genes", 10)
        top = np.sort(np.argsort(-counts.sum(1))[:10])
        self.assertEqual(self.genes("out"), [f"g{g}" for g in top])
        kept = np.delete(counts, 5, 1)
        logs = np.log1p(kept * np.median(kept.sum(0)) / kept.sum(0))
        np.testing.assert_allclose(self.matrix("out"), np.corrcoef(logs[top]), atol=1e-5)
        dropped = {row["name"]: row["reason"] for row in self.table("out/dropped.tsv")}
        self.assertEqual(
            (dropped["g7"], dropped["c5"], len(dropped)), ("no counts", "no counts", 31)
        )

        listed = self.write("list.txt", "G9\ng7\nnone\ng2\n")
        notes = self.scena("correlate", path, "--out", "out", "--genes", listed).stderr
        self.assertEqual(self.genes("out"), ["g2", "g7", "g9"])
        self.assertIn("'none'", notes)

    def test_no_method_makes_nan_of_a_constant_gene_and_all_test_the_same_edges(self):
        counts = simulate_counts(60)
        counts[3] = 2
        path = self.write_counts(counts)
        found = set()
        for (
            method
        ) in "scena paper-ridge paper-average pearson pairwise shrink lounici cscore".split():
            self.scena(
                "correlate", path, "--out", method, "--method", method, "--normalize", "none"
            )
            self.assertTrue(np.isfinite(self.matrix(method)).all(), method)
            found.add(
                frozenset(
                    (e["gene_a"], e["gene_b"], e["z"]) for e in self.table(f"{method}/edges.tsv")
                )
            )
        self.assertEqual(len(found), 1)
        self.assert_valid("paper-ridge")

    def test_a_cut_list_of_edges_says_so(self):
        notes = self.scena(
            "correlate", self.write_counts(), "--out", "out", "--max-edges", 7
        ).stderr
        self.assertIn("cut to the first 7", notes)
        self.assertEqual(len(self.table("out/edges.tsv")), 7)

    def test_noise_and_a_few_cells_get_a_poor_verdict(self):
        rng = np.random.default_rng(1)
        for cells in (32, 1000):
            path = self.write_counts(rng.poisson(rng.gamma(2, 1, (200, cells))))
            self.scena("correlate", path, "--out", "out")
            verdict = self.summary("out")["verdict"]
            self.assertEqual(verdict["grade"], "poor")
            self.assertIn(verdict["finding"], (self.folder / "out/report.html").read_text())

    def test_an_annotation_flags_overlapping_genes(self):
        path = self.write_counts()
        spans = [(0, 100, 900), (3, 800, 2000), (6, 50000, 60000)]
        spans += [(g, 10**5 * g, 10**5 * g + 10) for g in range(7, 40)]
        formats = {"a.gtf": 'gene_id "x{0}"; gene_name "g{0}";', "a.gff3": "ID=x{0};Name=g{0}"}
        for name, attributes in formats.items():
            line = "1\t.\tgene\t{1}\t{2}\t.\t+\t.\t" + attributes + "\n"
            self.write(name, "# a comment\n" + "".join(line.format(*span) for span in spans))
            self.scena("correlate", path, "--annotation", name, "--out", "out")
            *others, last = self.table("out/edges.tsv")
            self.assertEqual([last["gene_a"], last["gene_b"]], ["g0", "g3"])
            self.assertEqual(last["flag"], "overlapping genes")
            self.assertEqual({edge["flag"] for edge in others}, {""})
        self.refused("correlate", path, "--annotation", path, "--out", "out", saying="GTF")

    def test_the_summary_says_which_depth_and_noise_were_used(self):
        rng = np.random.default_rng(1)
        levels = rng.lognormal(-0.5, 0.8, (600, 1)) * rng.gamma(3, 1 / 3, (600, 1500))
        levels[:20] *= rng.lognormal(0, 0.8, 1500)
        counts = rng.poisson(levels * rng.lognormal(0, 0.4, 1500))
        rows = [f"c{c},{n},{n / 500},{n // 40}\n" for c, n in enumerate(counts.sum(0))]
        cells = self.write("cells.csv", "cell,nCount_RNA,size,total_counts\n" + "".join(rows))
        job = ["correlate", self.write_counts(counts[:60]), "--cells", cells, "--out", "out"]
        for flags, source in ([], "'nCount_RNA'"), (["--depth", "size"], "'size'"):
            self.scena(*job, *flags)
            measurement = self.summary("out")["measurement"]
            self.assertIn(source, measurement["depth_reason"])
            self.assertEqual(measurement["noise"], "counting")
            self.assertLess(abs(self.matrix("out")[20:, 20:][np.triu_indices(40, 1)].mean()), 0.02)
        self.refused(*job, "--depth", "sise", saying=["'sise'", "size"])

        reads = self.write_counts(np.round(rng.gamma(counts, 30)).astype(int), "reads.csv")
        self.scena("correlate", reads, "--out", "out")
        measurement = self.summary("out")["measurement"]
        self.assertEqual(measurement["noise"], "amplified")
        self.assertAlmostEqual(measurement["noise_factor"], 2, delta=0.2)
        self.assertIn(measurement["noise_reason"], (self.folder / "out/report.html").read_text())

    def test_a_column_of_donors_that_explains_much_is_noted(self):
        rows = [f"c{c},d{c % 3},b{c // 60}\n" for c in range(120)]
        cells = self.write("cells.csv", "cell,Donor ID,batch\n" + "".join(rows))
        job = ["correlate", self.write_counts(), "--cells", cells, "--out", "out"]
        self.assertIn("'Donor ID' explains", self.scena(*job).stderr)
        self.assertEqual(list(self.summary("out")["unused_batches"]), ["Donor ID"])
        self.assertNotIn("'Donor ID' explains", self.scena(*job, "--covariates", "Donor ID").stderr)

    def test_covariates_and_groups(self):
        path = self.write_counts(simulate_counts(cells=300))
        kinds = ["T/NK", "t/nk", "B"]
        rows = [f"c{c},{'rare' if c < 6 else kinds[c % 3]},{c % 3}\n" for c in range(300)]
        cells = self.write("cells.csv", "cell,kind,batch\n" + "".join(rows))
        self.scena("correlate", path, "--out", "all")
        self.scena("correlate", path, "--out", "flat", "--cells", cells, "--covariates", "batch")
        self.assertGreater(self.summary("all")["edges"]["significant"], 500)
        self.assertLess(self.summary("flat")["edges"]["significant"], 5)

        notes = self.scena(
            "correlate", path, "--out", "by", "--cells", cells, "--group-by", "kind"
        ).stderr
        summary = self.summary("by")
        self.assertIn("'rare'", notes)
        self.assertEqual(summary["too_small"], [{"name": "rare", "cells": 6}])
        self.assertEqual([group["folder"] for group in summary["groups"]], ["T_NK", "t_nk_2", "B"])
        for group in summary["groups"]:
            self.assert_valid("by/" + group["folder"])
            self.assertEqual(self.genes("by/" + group["folder"]), self.genes("all"))
            self.assertEqual(self.summary("by/" + group["folder"])["cells"], 98)

    def test_bad_input_leaves_the_earlier_result(self):
        path = self.write_counts()
        self.scena("correlate", path, "--out", "out")
        before = snapshot(self.folder / "out")
        logs = self.write_counts(np.log1p(simulate_counts()), "logs.csv")
        sets = self.write("sets.gmt", "one\t\tA\tB\ntwo\t\tB\tC\n")
        few = self.write_counts(simulate_counts(cells=2), "few.csv")
        self.refused("correlate", logs, "--out", "out", saying=["logs.csv", "--values log"])
        self.refused("correlate", logs, "--out", "out", "--values", "log", saying="raw counts")
        self.refused("correlate", few, "--out", "out", saying=["few.csv", "2 cells"])
        self.refused(
            "correlate", path, "--out", "out", "--kegg", sets, saying=["sets.gmt", "matches 0"]
        )
        self.refused("correlate", path, "--out", "out", "--memory", "2M", saying="budget is 2.0 MB")
        self.refused("correlate", path, "--out", "out", "--genes", "5k", saying="whole number")
        lonely = self.write_counts(np.eye(30, dtype=int), name="lonely.csv")
        paper = ["--method", "paper-ridge", "--depth", "total"]
        self.refused("correlate", lonely, "--out", "out", *paper, saying="reference")
        self.refused(
            "correlate", path, "--out", "out", "--link", "fisher", saying="paper-ridge", code=2
        )
        self.assertEqual(snapshot(self.folder / "out"), before)
        self.scena(
            "correlate", logs, "--out", "out", "--values", "log", "--method", "paper-average"
        )
        self.assert_valid("out")

    def test_the_genes_that_are_said_to_fit_do(self):
        self.scena("simulate", "--genes", 2000, "--cells", 3000, "--out", "counts.h5ad")
        job = ["correlate", "counts.h5ad", "--method", "pearson", "--threads", 2, "--out", "out"]
        refusal = self.scena(*job, "--genes", 2, "--memory", "1M", code=1).stderr
        least = int(re.search(r"needs (\d+) MB", refusal)[1])
        job += ["--memory", f"{least + 20}M"]
        refusal = self.scena(*job, code=1).stderr
        self.scena(*job, "--genes", re.search(r"about (\d+) genes", refusal)[1])

    def test_many_cores_are_no_reason_to_refuse(self):
        self.scena("simulate", "--genes", 6000, "--cells", 1100, "--out", "counts.h5ad")
        job = ["correlate", "counts.h5ad", "--genes", "all", "--memory", "520M", "--out", "out"]
        self.assertRegex(self.scena(*job, "--threads", 64).stderr, "using [1-3] of 4 threads")

    def test_the_demo_beats_pearson(self):
        self.scena("demo")
        truth = np.load(self.folder / "scena-demo/truth.npy")
        figures = self.summary("scena-demo")["truth"]
        pairs = np.triu_indices(len(truth), 1)
        error = np.mean((self.matrix("scena-demo") - truth)[pairs] ** 2)
        self.assertAlmostEqual(figures["mse"], error, 6)
        self.assertLess(error, figures["pearson_mse"] / 2)

    def test_two_mpi_ranks_give_the_result_of_one(self):
        program = Path(COMMAND).with_name("scena-mpi")
        if not (program.exists() and shutil.which("mpirun")):
            self.skipTest("scena-mpi is not built")
        self.scena("simulate", "--genes", 300, "--cells", 3000, "--density", 0.25, "--out", "x.mtx")
        self.scena("correlate", "x.mtx", "--out", "one")
        launch = ["mpirun", "-n", "2", "--oversubscribe", "--mca", "btl", "self,vader"]
        launch += ["--allow-run-as-root"] if os.geteuid() == 0 else []
        subprocess.run(
            [*launch, program, "correlate", "x.mtx", "--out", "two"],
            cwd=self.folder,
            check=True,
            timeout=120,
        )
        np.testing.assert_allclose(self.matrix("two"), self.matrix("one"), atol=1e-3)
        self.assertAlmostEqual(
            len(self.table("two/edges.tsv")), len(self.table("one/edges.tsv")), delta=2
        )

        self.scena("simulate", "--genes", 200, "--cells", 2000, "--out", "x.h5ad", "--labels", "t")
        column = self.table("t")[0].popitem()[0]
        job = ["correlate", "x.h5ad", "--cells", "t", "--group-by", column, "--out"]
        self.scena(*job, "groups")
        subprocess.run([*launch, program, *job, "shared"], cwd=self.folder, check=True, timeout=120)
        for group in self.summary("groups")["groups"]:
            one, two = (self.matrix(f"{out}/{group['folder']}") for out in ("groups", "shared"))
            np.testing.assert_allclose(two, one, atol=2e-3)

    def test_the_papers_stack_has_22_estimates_on_real_data(self):
        sources = {
            "--kegg": "priors/kegg_human.gmt",
            "--biogrid": "priors/biogrid_human.tsv.gz",
            "--string": "priors/string_human.tsv.gz",
            "--bulk": "priors/bulk_human.csv.gz",
            "--single-cell": "normalized/yan_rpkm/values.csv.gz",
        }
        flags = [part for flag, name in sources.items() for part in (flag, self.data(name))]
        counts = self.data("counts/darmanis_366/counts.csv.gz")
        done = self.scena(
            "correlate", counts, "--out", "out", "--method", "paper-ridge", "--genes", 600, *flags
        )
        self.assert_valid("out")
        self.assertEqual(len(self.summary("out")["weights"]), 22)
        self.assertEqual(done.stderr.count(" of 600 genes"), 5)
