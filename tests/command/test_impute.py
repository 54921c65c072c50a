"""`scena impute` and `scena nearest`."""

import numpy as np

from support import CommandTest, simulate_counts, snapshot


class Impute(CommandTest):
    def test_every_method_keeps_the_shape_and_the_order(self):
        self.write_counts()
        for method in "scena", "wedge", "saver", "drimpute", "scrmd", "prime", "alra":
            with self.subTest(method):
                self.scena("impute", "counts.csv", "--method", method, "--out", method)
                imputed = np.load(self.folder / method / "imputed.npy")
                self.assertEqual((imputed.shape, imputed.dtype), ((40, 120), np.float32))
                self.assertLess(np.mean(imputed == 0), np.mean(simulate_counts() == 0))
                genes = (self.folder / method / "genes.txt").read_text().split()
                self.assertEqual(genes, [f"g{g}" for g in range(40)])
                self.assertIn("counts", self.summary(method)["scale"])

    def test_the_default_nears_the_truth_and_keeps_markers_off(self):
        rng = np.random.default_rng(1)
        on = np.arange(200)[:, None] % 4 == np.arange(900) % 3
        levels = np.where(np.arange(200)[:, None] < 100, np.where(on, 2, 0.01), 1.0)
        levels = levels * rng.gamma(8, 1 / 8, levels.shape)
        counts = rng.poisson(levels * rng.lognormal(0, 0.3, 900))
        counts[:, 0] = 0
        self.scena("impute", self.write_counts(counts), "--out", "out")
        imputed, w, h = (np.load(self.folder / f"out/{n}.npy") for n in ("imputed", "W", "H"))
        self.assertEqual(self.summary("out")["method"], "scena")
        self.assertLess(imputed[:100][~on[:100]].mean(), 0.05 * imputed[:100][on[:100]].mean())
        error = np.mean((imputed - np.log1p(levels))[:, 1:] ** 2)
        self.assertLess(error, 0.25 * np.mean((np.log1p(counts) - np.log1p(levels))[:, 1:] ** 2))
        self.assertGreater(np.corrcoef((w @ h).ravel(), imputed.ravel())[0, 1], 0.9)

    def test_wedge_writes_factors_whose_product_is_the_matrix(self):
        self.write_counts()
        self.scena("impute", "counts.csv", "--rank", 4, "--lambda", "auto", "--out", "out")
        w, h, imputed = (np.load(self.folder / f"out/{n}.npy") for n in ("W", "H", "imputed"))
        self.assertEqual(w.shape, (40, 4))
        np.testing.assert_allclose(w @ h, imputed, atol=1e-4)
        self.assertAlmostEqual(self.summary("out")["lambda"], np.mean(simulate_counts() > 0))
        self.scena("impute", "counts.csv", "--factors-only", "--out", "out")
        self.assertFalse((self.folder / "out/imputed.npy").exists())

    def test_genes_are_chosen_as_in_correlate(self):
        counts = simulate_counts()
        counts[7] = 0
        self.write_counts(counts)
        self.write("list.txt", "g9\ng2\ng4\n")
        for choice in "all", 12, "list.txt":
            for job in "impute", "correlate":
                self.scena(job, "counts.csv", "--genes", choice, "--out", job)
            first, second = (path.read_text() for path in self.folder.glob("*/genes.txt"))
            self.assertEqual(first, second)

    def test_refusals_leave_the_earlier_result(self):
        self.write_counts()
        self.write_counts(np.log1p(simulate_counts()), "logs.csv")
        self.scena("impute", "counts.csv", "--out", "out")
        before = snapshot(self.folder)
        job = ["impute", "counts.csv", "--out", "out"]
        self.refused(*job, "--rank", 41, saying="rank from 1 to 40")
        self.refused(*job, "--method", "prime", "--memory", "200K", saying="WEDGE's factors")
        self.refused(*job, "--method", "saver", "--rank", 3, saying="does not apply", code=2)
        self.refused(*job, "--lambda", 2, saying="from 0 to 1", code=2)
        self.refused("impute", "logs.csv", "--out", "out", saying=["logs.csv", "raw counts"])
        self.assertEqual(snapshot(self.folder), before)

    def test_wedge_matches_its_authors_on_their_simulation(self):
        observed = self.data("wedge_figure1/Observed.csv.gz")
        self.scena("impute", observed, "--method", "wedge", "--out", "out")
        self.assertEqual(self.summary("out")["rank"], 15)
        self.assertLessEqual(self.summary("out")["objective"], 0.012120)


class Nearest(CommandTest):
    def test_highams_example(self):
        np.save(self.folder / "in.npy", np.array([[1.0, 1, 0], [1, 1, 1], [0, 1, 1]]))
        self.scena("nearest", "in.npy", "--out", "out.npy")
        np.testing.assert_allclose(
            np.load(self.folder / "out.npy")[0], [1, 0.7607, 0.1573], atol=2e-4
        )

    def test_a_table_keeps_its_names(self):
        self.write("in.csv", "gene,a,b\na,1,1.5\nb,1.5,1\n")
        self.scena("nearest", "in.csv", "--out", "out.tsv")
        self.assertAlmostEqual(float(self.table("out.tsv")[0]["b"]), 1, places=5)

    def test_bad_matrices(self):
        cases = {
            "square": np.ones((2, 3)),
            "symmetric": np.tri(3),
            "finite": np.full((2, 2), np.nan),
        }
        for word, matrix in cases.items():
            np.save(self.folder / "in.npy", matrix)
            self.refused("nearest", "in.npy", "--out", "out.npy", saying=["in.npy", word])
        self.assertFalse((self.folder / "out.npy").exists())
