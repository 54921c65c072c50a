"""`scena network`, `modules`, `cluster`, `query` and `evaluate`."""

import json
from xml.etree import ElementTree

import numpy as np

from support import CommandTest, simulate_counts

AWKWARD_NAMES = ["<script>alert(1)</script>", "A&B", "=1+1"]


class Analysis(CommandTest):
    """Gene g is raised in the cells of type g modulo 3."""

    def setUp(self):
        super().setUp()
        self.genes = AWKWARD_NAMES + [f"g{g}" for g in range(3, 45)]
        self.write_counts(simulate_counts(45, 150), genes=self.genes)
        self.write("labels.csv", "cell,label\n" + "".join(f"c{c},t{c % 3}\n" for c in range(150)))
        sets = ["\t".join([f"set{k}", "-", *self.genes[3 + k :: 3]]) for k in range(3)]
        self.write("sets.gmt", "\n".join(sets) + "\n")

    def correlate(self, *flags):
        self.scena("correlate", "counts.csv", "--method", "pearson", "--out", "estimate", *flags)

    def test_network_is_optimal_and_finds_the_programmes(self):
        self.correlate()
        self.scena("network", "estimate", "--lambda", 0.4, "--kegg", "sets.gmt", "--out", "out")
        sample, precision = (
            np.load(self.folder / f) for f in ("estimate/correlation.npy", "out/precision.npy")
        )
        slope = np.linalg.inv(precision.astype(float)) - sample
        linked = (precision != 0) & ~np.eye(45, dtype=bool)
        np.testing.assert_allclose(slope[linked], 0.4 * np.sign(precision[linked]), atol=1e-4)
        self.assertLess(abs(slope).max(), 0.4001)
        self.assertEqual(len(self.table("out/edges.tsv")), linked.sum() // 2)
        self.assertEqual(
            [int(row["degree"]) for row in self.table("out/nodes.tsv")], linked.sum(0).tolist()
        )
        enriched = {
            row["set"] for row in self.table("out/enrichment.tsv") if float(row["fdr"]) < 0.05
        }
        self.assertEqual(enriched, {"set0", "set1", "set2"})
        self.assertFalse(self.summary("out")["enrichment"]["sets_were_a_prior"])

    def test_an_indefinite_estimate_is_repaired(self):
        np.save(self.folder / "bare.npy", [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])
        done = self.scena("network", "bare.npy", "--lambda", 0.05, "--out", "out")
        self.assertIn("nearest correlation matrix", done.stderr)
        self.assertGreater(np.linalg.eigvalsh(np.load(self.folder / "out/precision.npy"))[0], 0)

    def test_names_stay_text(self):
        self.correlate()
        self.scena(
            "network", "estimate", "--edges", 60, "--communities", "betweenness", "--out", "out"
        )
        graph = ElementTree.parse(self.folder / "out/network.graphml")
        self.assertEqual([node.get("id") for node in graph.iterfind(".//{*}node")], self.genes)
        self.assertEqual(len(graph.findall(".//{*}edge")), 60)
        self.assertEqual(self.table("out/nodes.tsv")[2]["gene"], "'=1+1")

    def test_top_genes_by_variance_and_by_anova(self):
        self.correlate("--normalize", "none")
        logs = np.log1p(simulate_counts(45, 150))
        between = np.stack([logs[:, k::3].mean(1) for k in range(3)]).var(0)
        for flags, score in ([], logs.var(1)), (["--labels", "labels.csv"], between / logs.var(1)):
            self.scena("network", "estimate", "--ebic", "--top", 10, *flags, "--out", "out")
            kept = (self.folder / "out/genes.txt").read_text().split()
            self.assertEqual(kept, [self.genes[g] for g in sorted(np.argsort(-score)[:10])])
            self.assertEqual(self.summary("out")["chosen_by"], "ebic")

    def test_enrichment_in_a_prior_is_flagged(self):
        self.scena(
            "correlate",
            "counts.csv",
            "--method",
            "paper-average",
            "--kegg",
            "sets.gmt",
            "--out",
            "estimate",
        )
        self.assertIn(
            "also a prior",
            self.scena("modules", "estimate", "--kegg", "sets.gmt", "--out", "out").stderr,
        )

    def test_modules_score_their_own_cells(self):
        self.correlate()
        self.scena("modules", "estimate", "--out", "out")
        modules = [int(row["module"]) for row in self.table("out/modules.tsv")]
        self.assertEqual(modules, [g % 3 + 1 for g in range(45)])
        best = [
            np.argmax([float(row[f"module{m}"]) for m in (1, 2, 3)])
            for row in self.table("out/scores.tsv")
        ]
        self.assertEqual(best, [c % 3 for c in range(150)])

    def test_other_counts_under_the_same_name_are_not_used(self):
        self.correlate()
        self.write_counts(simulate_counts(45, 150, seed=2) + 1, genes=self.genes)
        self.scena("modules", "estimate", "--out", "modules")
        self.assertFalse((self.folder / "modules/scores.tsv").exists())
        job = ["network", "estimate", "--labels", "labels.csv", "--top", 9, "--out", "out"]
        self.refused(*job, saying="--counts", code=2)
        self.scena(*job, "--counts", "counts.csv")

    def test_a_change_that_keeps_every_margin_is_seen(self):
        self.correlate()
        counts = simulate_counts(45, 150)
        counts[np.ix_([3, 4], [0, 1])] += [[-1, 1], [1, -1]]
        self.write_counts(counts, genes=self.genes)
        self.assertIn("have changed", self.scena("modules", "estimate", "--out", "out").stderr)
        names = {path.name for path in (self.folder / "out").iterdir()}
        self.assertEqual({name for name in names if name.startswith((".", "sc"))}, {".scena-files"})
        job = ["network", "estimate", "--labels", "labels.csv", "--out", "network"]
        self.refused(*job, saying="have changed", code=2)
        self.assertIn("not the very cells", self.scena(*job, "--counts", "counts.csv").stderr)

    def test_a_change_of_the_covariates_is_seen(self):
        self.correlate("--cells", "labels.csv", "--covariates", "label")
        self.assertNotIn("changed", self.scena("modules", "estimate", "--out", "out").stderr)
        self.write("labels.csv", "cell,label\n" + "".join(f"c{c},t{c % 2}\n" for c in range(150)))
        self.assertIn("have changed", self.scena("modules", "estimate", "--out", "out").stderr)

    def test_later_commands_read_the_counts_as_the_estimate_did(self):
        ids = [f"ENSG{g:011}" for g in range(45)]
        self.write_counts(simulate_counts(45, 150), genes=ids)
        self.write("map.csv", "id,symbol\n" + "".join(f"{i},S{g}\n" for g, i in enumerate(ids)))
        rows = "".join(f"c{c},t{c % 3},b{c % 2}\n" for c in range(150))
        self.write("cells.csv", "cell,type,batch\n" + rows)
        self.correlate("--gene-map", "map.csv", "--cells", "cells.csv", "--covariates", "batch")
        moved = self.folder / "moved"
        moved.mkdir()
        for name in "counts.csv", "map.csv", "cells.csv", "estimate":
            (self.folder / name).rename(moved / name)
        self.scena("modules", "moved/estimate", "--out", "modules")
        self.assertEqual(len(self.table("modules/scores.tsv")), 150)
        self.scena("network", "moved/estimate", "--labels", "type", "--out", "network")
        self.assertEqual(len(self.table("network/anova.tsv")), 45)
        job = ["cluster", "moved/counts.csv", "--correlation", "moved/estimate", "--clusters", 3]
        self.scena(*job, "--labels", "type", "--out", "clusters")
        self.assertEqual(self.summary("clusters")["ari"], 1)

    def test_the_result_of_a_group_keeps_to_its_cells(self):
        rows = "".join(f"c{c},t{c % 3},b{c % 2}\n" for c in range(150))
        self.write("cells.csv", "cell,type,batch\n" + rows)
        self.correlate("--cells", "cells.csv", "--group-by", "batch")
        job = ["regulons", "estimate", "--regulators", "g4", "--out", "out"]
        self.refused(*job, saying=["each group", "estimate/b1"])
        lines = self.scena("query", "estimate", "g4", "--top", 2).stdout.splitlines()
        self.assertEqual([line.split("\t")[7] for line in lines], "group b0 b0 b1 b1".split())
        self.scena("modules", "estimate/b1", "--out", "modules")
        scored = [row["cell"] for row in self.table("modules/scores.tsv")]
        self.assertEqual(scored, [f"c{c}" for c in range(1, 150, 2)])
        self.scena("network", "estimate/b1", "--labels", "type", "--out", "network")
        self.assertLess(max(float(row["p"]) for row in self.table("network/anova.tsv")), 0.01)

    def test_cluster_finds_the_types(self):
        self.correlate()
        for flags in [], ["--correlation", "estimate"], ["--recipe", "paper", "--components", 2]:
            self.scena(
                "cluster",
                "counts.csv",
                "--clusters",
                3,
                "--labels",
                "labels.csv",
                *flags,
                "--out",
                "out",
            )
            self.assertEqual(self.summary("out")["ari"], 1)
            expected = [{"cell": f"c{c}", "cluster": str(c % 3 + 1)} for c in range(150)]
            self.assertEqual(self.table("out/clusters.tsv"), expected)
        self.assertEqual(np.load(self.folder / "out/scores.npy").shape, (150, 2))

    def test_query_lists_the_best_supported_partners_of_several_genes(self):
        self.correlate()
        seen = simulate_counts(45, 150) > 0
        edges = sorted(self.table("estimate/edges.tsv"), key=lambda edge: -abs(float(edge["z"])))
        for genes in ["G4", "g5"], ["g4,g5"]:
            self.write("found", self.scena("query", "estimate", *genes, "--top", 3).stdout)
            rows = self.table("found")
            self.assertEqual([row["of"] for row in rows], ["g4"] * 3 + ["g5"] * 3)
            best = [e for e in edges if "g4" in (e["gene_a"], e["gene_b"])][:3]
            for row, edge in zip(rows, best):
                self.assertIn(row["gene"], (edge["gene_a"], edge["gene_b"]))
                self.assertAlmostEqual(float(row["low"]), float(edge["low"]), 3)
                other = self.genes.index(row["gene"])
                self.assertEqual(int(row["cells"]), (seen[4] & seen[other]).sum())
        matrix = np.load(self.folder / "estimate/correlation.npy")
        np.save(self.folder / "bare.npy", matrix)
        lines = self.scena("query", "bare.npy", "gene5", "--top", 3).stdout.splitlines()
        self.assertEqual(
            [line.split("\t")[0] for line in lines[1:]],
            [f"gene{g + 1}" for g in np.argsort(-abs(matrix[4]))[1:4]],
        )
        self.refused("query", "estimate", "g400", saying=["no gene", "g40"])

    def test_cluster_chooses_the_number_and_names_markers(self):
        self.scena("cluster", "counts.csv", "--labels", "labels.csv", "--out", "out")
        self.assertEqual((self.summary("out")["clusters"], self.summary("out")["ari"]), (3, 1))
        markers = [row for row in self.table("out/markers.tsv") if float(row["effect"]) > 1]
        self.assertGreater(len(markers), 30)
        for row in markers:
            self.assertEqual(self.genes.index(row["gene"].lstrip("'")) % 3 + 1, int(row["cluster"]))

    def test_evaluate_writes_the_study(self):
        flags = [
            "--methods",
            "pearson,paper-ridge",
            "--labels",
            "labels.csv",
            "--repeats",
            2,
            "--rate",
            30,
        ]
        self.scena("evaluate", "counts.csv", *flags, "--edges", "5,10", "--out", "out")
        errors = {row["method"]: float(row["mse"]) for row in self.table("out/errors.tsv")}
        singles = {
            row["estimate"]: float(row["mse"]) for row in self.table("out/single_estimates.tsv")
        }
        self.assertAlmostEqual(singles["blind"], errors["pearson"], places=6)
        self.assertEqual([row["estimate"] for row in self.table("out/weights.tsv")], list(singles))
        self.assertEqual(len(self.table("out/f1.tsv")), 4)
        self.assertEqual(len(self.table("out/ari.tsv")), 15)

    def test_bad_input(self):
        self.correlate()
        self.write("short.csv", "cell,label\nc0,a\nc1,b\n")
        self.write_counts(name="other.csv", genes=[f"x{g}" for g in range(40)])
        job = ["cluster", "counts.csv", "--out", "out", "--clusters"]
        self.refused(*job, 151, saying="150 cells into 151 clusters")
        self.refused(*job, 3, "--memory", "2M", saying=["budget is 2.0 MB", "--correlation"])
        self.write_counts(np.array([[1, 2, 5], [3, 0, 1]]), name="tiny.csv")
        self.refused("evaluate", "tiny.csv", "--out", "out", saying="reference")
        self.refused(*job, 3, "--labels", "short.csv", saying="lacks 148")
        self.refused(
            "cluster",
            "other.csv",
            "--clusters",
            3,
            "--correlation",
            "estimate",
            "--out",
            "out",
            saying="lacks 45",
        )
        np.save(self.folder / "bare.npy", np.eye(3))
        self.refused("network", "bare.npy", "--out", "out", saying="--sample-size", code=2)
        np.save(self.folder / "bare.npy", np.tri(3))
        self.refused("network", "bare.npy", "--lambda", 0.1, "--out", "out", saying="not symmetric")
        self.write("estimate/summary.json", json.dumps({"format_version": 99}))
        for job in ["network", "--out", "out"], ["modules", "--out", "out"], ["query", "g4"]:
            self.refused(job[0], "estimate", *job[1:], saying="format version 99")
        self.assertFalse((self.folder / "out").exists())
