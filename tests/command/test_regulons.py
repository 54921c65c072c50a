"""`scena regulons`, and tables of weights in `scena score`, against a known truth."""

import numpy as np

from support import CommandTest

# g0 activates g1 to g7 and represses g8 and g9. g10 activates g11 to g19.
SIGNS = {g: -1 if g > 7 else 1 for g in range(1, 10)}
# The listed targets of g0 include independent genes.
ROWS = [("g0", f"g{g}", sign) for g, sign in (SIGNS | {50: 1, 51: -1}).items()]
ROWS += [(name, f"g{g}", 1) for name in ("g10", "twin") for g in range(11, 20)]
ROWS += [("decoy", f"g{g}", 1) for g in range(60, 70)]


class Regulons(CommandTest):
    def setUp(self):
        super().setUp()
        rng = np.random.default_rng(1)
        self.activity = rng.normal(size=(2, 800))
        self.activity[0, :200] += 2
        logs = rng.normal(0, 0.4, (200, 800))
        logs[:10] += 0.4 * np.outer([1, *SIGNS.values()], self.activity[0])
        logs[10:20] += 0.5 * self.activity[1]
        self.write_counts(rng.poisson(3 * np.exp(logs)))
        labels = "".join(f"c{c},{'on' if c < 200 else 'off'}\n" for c in range(800))
        self.write("cells.csv", "cell,label\n" + labels)
        self.scena("correlate", "counts.csv", "--cells", "cells.csv", "--out", "estimate")
        self.write_network("source,target,weight\n", "{0},{1},{2}\n")

    def write_network(self, header, row_format):
        modes = {1: ("Activation", "True,False"), -1: ("Repression", "False,True")}
        rows = "".join(row_format.format(*row, *modes[row[2]]) for row in ROWS)
        self.write("network.txt", header + rows)

    def find_regulons(self, *flags):
        self.scena("regulons", "estimate", *(flags or ["--network", "network.txt"]), "--out", "out")
        return self.table("out/regulons.tsv")

    def read_scores(self, directory, name):
        return np.array([float(row[name]) for row in self.table(f"{directory}/scores.tsv")])

    def test_supported_targets_are_kept_and_scored(self):
        rows = [row for row in self.find_regulons() if row["regulator"] == "g0"]
        signs = {int(row["target"][1:]): np.sign(float(row["weight"])) for row in rows}
        self.assertEqual(signs, SIGNS | {0: 1})
        scores = self.read_scores("out", "g0")
        self.assertGreater(np.corrcoef(scores, self.activity[0])[0, 1], 0.85)
        self.assertAlmostEqual(scores.std(), 1, 3)
        overview = [
            (row["regulator"], row["active_in"], row["shares_targets_with"])
            for row in self.table("out/overview.tsv")
        ]
        self.assertEqual(overview, [("g0", "on", ""), ("g10", "", "twin"), ("twin", "", "g10")])

        self.scena("score", "out/regulons.tsv", "counts.csv", "--out", "again")
        self.assertGreater(np.corrcoef(self.read_scores("again", "g0"), scores)[0, 1], 0.9999)

    def test_the_layouts_of_the_databases_give_the_same_regulons(self):
        expected = self.find_regulons()
        omnipath = "source,target,source_genesymbol,target_genesymbol,is_stimulation,is_inhibition"
        for header, row_format in [
            ("tf\tconfidence\ttarget\tmor\n", "{0}\tA\t{1}\t{2}\n"),
            ("", "{0}\t{1}\t{3}\t123;456\n{0}\t{1}\tUnknown\t789\n"),
            (omnipath + "\n", "P1,P2,{0},{1},{4}\n"),
        ]:
            self.write_network(header, row_format)
            self.assertEqual(self.find_regulons(), expected)

    def test_targets_are_inferred_for_a_list_of_regulators(self):
        self.write("list.txt", "g0\ng10\ng100\n")
        rows = self.find_regulons("--network", "list.txt")
        self.assertEqual(self.find_regulons("--regulators", "g0,g10,g100"), rows)
        found = {(r["regulator"], r["target"]) for r in rows if r["evidence"] == "unconfirmed"}
        expected = {("g0", f"g{g}") for g in range(1, 8)}
        self.assertEqual(found, expected | {("g10", f"g{g}") for g in range(11, 20)})

    def test_bad_input(self):
        job = ["regulons", "estimate", "--out", "out"]
        self.refused(*job, saying=["--network", "--regulators"], code=2)
        for text, parts in [
            ("source,target,weight\ng0,g1,1\ng0,g2,high\n", ["bad.csv", "3", "'high'"]),
            ("source,target\ng0,g1\n,g2\ng0,g3\n", ["bad.csv", "column 1 is empty"]),
            ("source,target\n", ["bad.csv", "has no rows"]),
            ("source,target\nA,B\n", ["matches 0", "organism"]),
        ]:
            self.write("bad.csv", text)
            self.refused(*job, "--network", "bad.csv", saying=parts)
