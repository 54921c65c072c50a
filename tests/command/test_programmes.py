"""`scena modules`, `score` and the default `network`, against a known truth."""

import json

import numpy as np

from support import CommandTest

SIZES = [40, 12, 6, 5]


def simulate_modules(seed, cells=1000, raised=0.0, broken=False):
    """The first genes form modules of SIZES. The first may be raised, and the second broken."""
    rng = np.random.default_rng(seed)
    block = np.repeat(np.arange(4), SIZES)
    logs = rng.normal(size=(300, cells))
    shared = rng.normal(size=(4, cells))[block]
    if broken:
        shared[block == 1] = rng.normal(size=(SIZES[1], cells))
    strength = np.linspace(0.5, 0.8, len(block))[np.argsort(np.arange(len(block)) % 5)][:, None]
    logs[: len(block)] = np.sqrt(strength) * shared + np.sqrt(1 - strength) * logs[: len(block)]
    logs[: SIZES[0]] += raised
    return rng.poisson(1.5 * np.exp(0.7 * logs) * rng.lognormal(0, 0.3, cells))


class Modules(CommandTest):
    def find(self, counts, *flags):
        self.scena("correlate", self.write_counts(counts), "--out", "estimate", *flags)
        return self.scena("modules", "estimate", "--out", "modules").stderr

    def scores(self, out):
        return np.array([list(row.values())[1:] for row in self.table(f"{out}/scores.tsv")], float)

    def test_small_and_large_modules_are_found_and_repeat(self):
        self.find(simulate_modules(1))
        found = [int(row["module"]) for row in self.table("modules/modules.tsv")]
        self.assertEqual(found, np.repeat([1, 2, 3, 4, 0], [*SIZES, 300 - sum(SIZES)]).tolist())
        for row in self.table("modules/overview.tsv"):
            self.assertGreater(float(row["repeats"]), 0.8)
            self.assertEqual(row["warning"], "")
            leads = {found[int(gene[1:])] for gene in row["lead_genes"].split()}
            self.assertEqual(leads, {int(row["module"])})

    def test_a_gene_can_be_in_two_modules(self):
        rng = np.random.default_rng(1)
        loadings = np.zeros((300, 2))
        loadings[:30, 0] = loadings[25:45, 1] = 0.6
        factors = rng.normal(size=(2, 1500))
        self.find(rng.poisson(2 * np.exp(loadings @ factors + rng.normal(0, 0.3, (300, 1500)))))
        rows = self.table("modules/memberships.tsv")
        for module, expected in ("1", range(30)), ("2", range(25, 45)):
            genes = [int(row["gene"][1:]) for row in rows if row["module"] == module]
            self.assertEqual(sorted(genes), list(expected))
        scores = self.scores("modules")
        self.assertLess(abs(np.corrcoef(scores.T)[0, 1]), 0.2)
        self.scena("score", "modules", "counts.csv", "--out", "again")
        np.testing.assert_allclose(self.scores("again"), scores, atol=1e-3)

    def test_modules_are_matched_across_groups_and_checked_in_replicates(self):
        counts = np.hstack([simulate_modules(1), simulate_modules(2, broken=True)])
        rows = "".join(f"c{c},t{c // 1000},d{c // 500}\n" for c in range(2000))
        self.write("cells.csv", "cell,type,donor\n" + rows)
        self.find(counts, "--cells", "cells.csv", "--group-by", "type")
        rows = self.table("modules/overview.tsv")
        specific = [(row["group"], row["size"]) for row in rows if row["scope"] == "specific"]
        self.assertEqual(specific, [("t0", "12")])
        self.assertEqual(len({row["family"] for row in rows}), 4)
        self.scena("network", "estimate", "--out", "network")
        self.scena("network", "estimate/t1", "--out", "alone")
        self.assertEqual(self.table("network/t1/edges.tsv"), self.table("alone/edges.tsv"))

        self.find(counts, "--cells", "cells.csv")
        rows = self.table("modules/overview.tsv")
        holds = [(row["holds_in"], row["replicates"]) for row in rows]
        self.assertEqual(holds, [("4", "4"), ("2", "4"), ("4", "4"), ("4", "4")])

    def test_flagged_pairs_lead_no_module_and_no_network(self):
        self.find(simulate_modules(1))
        rows = self.table("estimate/edges.tsv")
        for row in rows:
            if "g0" in (row["gene_a"], row["gene_b"]):
                row["flag"] = "shared reads"
        lines = [rows[0].keys(), *(row.values() for row in rows)]
        self.write("estimate/edges.tsv", "".join("\t".join(line) + "\n" for line in lines))
        self.scena("modules", "estimate", "--out", "modules")
        self.assertEqual(self.table("modules/modules.tsv")[0]["module"], "0")
        self.scena("network", "estimate", "--out", "network")
        self.assertNotIn("g0", [row["gene_a"] for row in self.table("network/edges.tsv")])
        lines = self.scena("query", "estimate", "g1", "--top", 300).stdout.splitlines()
        self.assertRegex(lines[-1], "^g0\t.*\tshared reads$")

    def test_query_takes_a_result_of_against_all(self):
        counts = self.write_counts(simulate_modules(1))
        self.scena("correlate", counts, "--against-all", "g40", "--out", "estimate")
        lines = self.scena("query", "estimate", "g40", "g41", "--top", 11).stdout.splitlines()
        genes = [int(line.split("\t")[0][1:]) for line in lines[1:]]
        self.assertEqual((sorted(genes[:11]), genes[11:]), (list(range(41, 52)), [40]))

    def test_a_few_cells_of_another_type_are_flagged(self):
        counts = simulate_modules(1)
        levels = np.where(np.arange(1000) < 15, 12, 0.05)
        counts[-8:] = np.random.default_rng(1).poisson(levels, (8, 1000))
        self.assertIn("marks a few cells", self.find(counts))
        flagged = [row for row in self.table("modules/overview.tsv") if row["warning"]]
        self.assertEqual([(row["size"], row["warning"]) for row in flagged], [("8", "few cells")])

    def test_scores_are_frozen(self):
        counts = simulate_modules(1)
        self.write("cells.csv", "cell,batch\n" + "".join(f"c{c},b{c % 2}\n" for c in range(1000)))
        self.find(counts, "--cells", "cells.csv", "--covariates", "batch")
        table = self.table("modules/modules.tsv")
        shares = counts / counts.sum(0)
        standard = (shares - shares.mean(1)[:, None]) / shares.std(1, ddof=1)[:, None]
        weights = [float(row["weight"]) * (row["module"] == "1") for row in table]
        own = self.scores("modules")
        np.testing.assert_allclose(own[:, 0], weights @ standard, atol=1e-3)

        high = own[:, 0] > 0
        self.scena("score", "modules", self.write_counts(counts[:, high], "high.csv"), "--out", "o")
        np.testing.assert_allclose(self.scores("o"), own[high], atol=1e-3)
        self.scena("modules", "estimate", "--counts", "high.csv", "--out", "again")
        np.testing.assert_allclose(self.scores("again"), own[high], atol=1e-3)

        kept = [g for g in range(300) if g % 4 != 0]
        self.write_counts(counts[kept], "fewer.csv", [f"g{g}" for g in kept])
        self.scena("score", "modules", "fewer.csv", "--out", "o")
        for before, after in zip(own.T, self.scores("o").T):
            self.assertGreater(np.corrcoef(before, after)[0, 1], 0.9)
            self.assertAlmostEqual(np.polyfit(before, after, 1)[0], 1, delta=0.15)

    def test_other_cells_show_their_activity_and_which_modules_hold(self):
        self.find(simulate_modules(1))
        self.write_counts(simulate_modules(2, raised=1, broken=True), "treated.csv")
        self.write("types.csv", "cell,label\n" + "".join(f"c{c},t{c % 2}\n" for c in range(1000)))
        self.scena("score", "modules", "treated.csv", "--labels", "types.csv", "--out", "out")
        scores = self.scores("out")
        self.assertGreater(scores[:, 0].mean(), 0.5 * self.scores("modules")[:, 0].std())
        activity = self.table("out/activity.tsv")
        self.assertAlmostEqual(float(activity[1]["module1"]), scores[1::2, 0].mean(), 3)
        z = [float(row["z_summary"]) for row in self.table("out/preservation.tsv")]
        self.assertGreater(z[0], 10)
        self.assertLess(z[1], 2)
        self.assertGreater(min(z[2:]), 2)

    def write_gene_sets(self, sets):
        rows = ["\t".join([name, "-", *(f"g{g}" for g in genes)]) for name, genes in sets.items()]
        return self.write("sets.gmt", "\n".join(rows) + "\n")

    def test_scores_do_not_depend_on_depth_or_amplification(self):
        self.find(simulate_modules(1))
        rng, counts = np.random.default_rng(2), simulate_modules(2, raised=0.5)
        thinned = rng.binomial(counts, 0.25)
        reads = np.round(rng.gamma(thinned, 50)).astype(int)
        self.write_counts(np.hstack([counts, thinned, reads]), "mixed.csv")
        for source in "modules", self.write_gene_sets({"random": range(100, 250)}):
            self.scena("score", source, "mixed.csv", "--out", "out")
            full, *others = np.split(self.scores("out"), 3)
            for other in others:
                np.testing.assert_array_less(abs((other - full).mean(0)) / full.std(0), 0.15)

    def test_modules_stored_with_log_scales_score_like_current_ones(self):
        counts = simulate_modules(1)
        self.find(counts)
        depth, rows = np.median(counts.sum(0)), self.table("modules/modules.tsv")
        for row, logs in zip(rows, np.log1p(counts * depth / counts.sum(0))):
            row.update(centre=str(logs.mean()), scale=str(logs.std()), centrality=row["weight"])
        lines = [rows[0].keys(), *(row.values() for row in rows)]
        self.write("modules/modules.tsv", "".join("\t".join(line) + "\n" for line in lines))
        summary = self.summary("modules") | {"scaled_to": depth, "format_version": 1}
        summary.pop("score_depth", None)
        self.write("modules/summary.json", json.dumps(summary))
        thinned = np.random.default_rng(1).binomial(counts, 0.25)
        self.write_counts(np.hstack([counts, thinned]), "mixed.csv")
        self.scena("score", "modules", "mixed.csv", "--out", "out")
        (full, shallow), expected = np.split(self.scores("out"), 2), self.scores("modules")
        np.testing.assert_array_less(abs((shallow - full).mean(0)) / full.std(0), 0.15)
        np.testing.assert_array_less((full - expected).std(0) / expected.std(0), 0.25)
        np.testing.assert_array_less(abs(full.mean(0)) / expected.std(0), 0.15)

    def test_the_z_of_a_gene_set_does_not_depend_on_other_sets(self):
        counts, z_scores = self.write_counts(simulate_modules(1)), []
        for others in {}, {"overlapping": range(36, 50)}, {"random": range(100, 300)}:
            sets = self.write_gene_sets({"coherent": range(40, 52)} | others)
            self.scena("score", sets, counts, "--out", "out")
            z_scores.append(float(self.table("out/preservation.tsv")[0]["z_density"]))
        self.assertGreater(z_scores[0], 10)
        np.testing.assert_allclose(z_scores, z_scores[0], rtol=1e-3)

    def test_gene_sets_are_scored(self):
        sets = {"real": range(40, 52), "random": range(100, 112), "unknown": range(900, 905)}
        self.write_gene_sets(sets)
        self.scena("score", "sets.gmt", self.write_counts(simulate_modules(1)), "--out", "out")
        first = self.table("out/scores.tsv")[0]
        self.assertEqual((list(first)[1:], first["unknown"]), (list(sets), "NA"))
        real, random, unknown = self.table("out/preservation.tsv")
        self.assertGreater(float(real["z_summary"]), 5)
        self.assertLess(float(random["z_summary"]), 2)
        self.assertEqual(unknown["found"], "0")

    def test_the_default_network_has_only_tested_links_and_prefers_direct_ones(self):
        rng = np.random.default_rng(1)
        logs = rng.normal(size=(120, 4000))
        chained = [g for g in range(60) if g % 6 != 0]
        for g in chained:
            logs[g] = 0.7 * logs[g - 1] + 0.71 * logs[g]
        counts = self.write_counts(rng.poisson(3 * np.exp(0.7 * logs)))
        self.scena("correlate", counts, "--out", "estimate")
        self.scena("network", "estimate", "--out", "out")
        tested, links = (
            [(int(row["gene_a"][1:]), int(row["gene_b"][1:])) for row in self.table(name)]
            for name in ("estimate/edges.tsv", "out/edges.tsv")
        )
        self.assertEqual(self.summary("out")["chosen_by"], "support")
        self.assertLessEqual(set(links), set(tested))
        self.assertEqual(set(links[:50]), {(g - 1, g) for g in chained})
        self.assertLess(len(links), 0.8 * len(tested))
