"""scena compare, and the donors that scena simulate draws for it."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from support import COMMAND, CommandTest

DESIGN = ["--condition", "condition", "--replicates", "donor"]
INPUT = ["counts.mtx", "--cells", "cells.tsv", "--out", "out"]


class PlantedEffects(CommandTest):
    """Donors of 200 cells, in which the genes 0-14 and 15-29 form two modules."""

    def draw(self, control_count, case_count, gene_count=200, cells_per_donor=200):
        self.rng = rng = np.random.default_rng(1)
        donor = np.repeat(np.arange(control_count + case_count), cells_per_donor)
        logs = rng.normal(size=(gene_count, len(donor)))
        logs[:30] = 0.7 * (logs[:30] + np.repeat(rng.normal(size=(2, len(donor))), 15, axis=0))
        donor_effects = rng.lognormal(0, 0.1, (gene_count, donor.max() + 1))[:, donor]
        self.levels = 2 * np.exp(0.5 * logs) * donor_effects
        self.is_case = donor >= control_count
        self.columns = {
            "cell": [f"c{c}" for c in range(len(donor))],
            "donor": [f"d{d}" for d in donor],
            "condition": np.where(self.is_case, "case", "control"),
        }

    def write_inputs(self):
        lines = [self.columns, *zip(*self.columns.values())]
        self.write("cells.csv", "".join(",".join(map(str, line)) + "\n" for line in lines))
        counts = self.write_counts(self.rng.poisson(self.levels))
        return ["compare", counts, "--cells", "cells.csv", *DESIGN, "--out", "out"]

    def get_changed_modules(self):
        """The genes and the log2 change of each module whose activity changes."""
        members = self.table("out/modules.tsv")
        return [
            (
                {int(each["gene"][1:]) for each in members if each["module"] == row["module"]},
                float(row["difference"]),
            )
            for row in self.table("out/module_changes.tsv")
            if row["measure"] == "activity" and float(row["fdr"]) <= 0.05
        ]

    def test_activity_is_adjusted_for_covariates_of_cells(self):
        self.draw(5, 5)
        is_tumour = self.rng.random(2000) < np.where(self.is_case, 0.8, 0.2)
        stress = self.rng.normal(size=2000) + self.is_case
        self.levels[:15, is_tumour] *= 3
        self.levels[15:30] *= 2 ** (0.5 * stress + self.is_case)
        self.columns |= {"tissue": np.where(is_tumour, "tumour", "blood"), "stress": stress}
        self.scena(*self.write_inputs(), "--covariates", "tissue,stress")
        changed = self.get_changed_modules()
        self.assertTrue(changed)
        for genes, difference in changed:
            self.assertEqual(genes, set(range(15, 30)))
            self.assertAlmostEqual(difference, 1, delta=0.2)

    def test_a_response_of_all_cells_is_found_and_moves_no_other_module(self):
        self.draw(4, 4)
        self.levels[100:140, self.is_case] *= 8
        self.scena(*self.write_inputs())
        ((genes, difference),) = self.get_changed_modules()
        self.assertEqual(genes, set(range(100, 140)))
        self.assertAlmostEqual(difference, 3, delta=0.15)

    def test_one_outlier_donor_is_named_and_makes_no_difference(self):
        self.draw(10, 3, gene_count=300, cells_per_donor=600)
        self.levels[30:] *= self.rng.lognormal(-1, 1.3, (270, 1))
        self.levels[100:160, -600:] *= np.exp(self.rng.normal(size=600))
        self.levels *= self.rng.lognormal(0, 0.4, 7800)
        self.scena(*self.write_inputs())
        (contrast,) = self.summary("out")["contrasts"]
        self.assertLessEqual(contrast["changed_pairs"], 3)
        self.assertEqual(contrast["outlier_replicates"], ["d12"])

    def test_estimates_of_a_small_study_are_not_clipped(self):
        self.draw(2, 2, cells_per_donor=50)
        self.levels *= 0.25
        self.scena(*self.write_inputs())
        for row in self.table("out/differences.tsv")[:100]:
            self.assertLess(abs(float(row["correlation_reference"])), 0.95)
            self.assertLess(abs(float(row["correlation_condition"])), 0.95)
            self.assertGreater(abs(float(row["difference"])), 0.1)

    def test_an_unknown_age_is_refused_with_a_remedy(self):
        self.draw(4, 4, gene_count=40, cells_per_donor=30)
        self.columns["age"] = np.repeat([31, 45, 52, 67, 38, 49, 71, "unknown"], 30)
        arguments = [*self.write_inputs(), "--covariates", "age"]
        self.refused(*arguments, saying=["'age' holds numbers", "'unknown'", "--where"])
        self.scena(*arguments, "--where", "age!=unknown")
        self.assertEqual(self.summary("out")["covariates"], ["age:number"])


class Compare(CommandTest):
    def simulate(self, *flags, donors=4, cells=2400):
        size = ["--genes", 100, "--cells", cells, "--density", 0.6, "--donors", donors]
        files = ["--out", "counts.mtx", "--labels", "cells.tsv", "--truth", "truth.npy"]
        self.scena("simulate", *size, *files, *flags)

    def add_column(self, name, value):
        rows = [row | {name: str(value(row))} for row in self.table("cells.tsv")]
        lines = [rows[0].keys(), *(row.values() for row in rows)]
        self.write("cells.tsv", "".join("\t".join(line) + "\n" for line in lines))

    def add_dose(self):
        self.add_column("dose", lambda row: 2 * int(row["condition"].replace("control", "0")[-1]))

    def calls(self, *flags, condition=None):
        """Compares, and counts the true and the false pairs that are called."""
        self.scena("compare", *INPUT, *flags)
        truth, counts = np.load(self.folder / "truth.npy"), [0, 0]
        for row in self.table("out/differences.tsv"):
            if float(row["fdr"]) <= 0.05 and condition in (None, row["condition"]):
                real = truth[int(row["gene_a"][4:]) - 1, int(row["gene_b"][4:]) - 1]
                counts[int(real * float(row["difference"]) <= 0)] += 1
        return counts

    def assert_finds(self, *flags, **options):
        true, false = self.calls(*flags, **options)
        self.assertGreater(true, 40)
        self.assertLess(false, 0.08 * true)

    def test_the_tables_agree_with_each_other(self):
        self.simulate()
        self.assert_finds(*DESIGN)
        rows, (contrast,) = self.table("out/differences.tsv"), self.summary("out")["contrasts"]
        self.assertEqual(len(rows), 100 * 99 // 2)
        column = {name: np.array([row[name] for row in rows], float) for name in list(rows[0])[3:]}
        change = column["correlation_condition"] - column["correlation_reference"]
        np.testing.assert_allclose(column["difference"], change, atol=1e-5)
        self.assertTrue(np.all(column["low"] <= column["difference"]))
        self.assertTrue(np.all(column["difference"] <= column["high"]))
        self.assertTrue(np.all(np.diff(column["fdr"]) >= 0))
        self.assertEqual(contrast["changed_pairs"], (column["fdr"] <= 0.05).sum())
        genes = self.table("out/rewired_genes.tsv")
        self.assertEqual(sum(int(g["changed_pairs"]) for g in genes), 2 * contrast["changed_pairs"])
        self.assertEqual(sum(int(s["cells"]) for s in self.table("out/samples.tsv")), 2400)
        self.assertIn(rows[0]["gene_a"], (self.folder / "out/report.html").read_text())

    def test_a_module_that_loses_its_genes_loses_coherence(self):
        self.simulate("--rewired", 0.4, "--paired")
        self.assert_finds(*DESIGN)
        self.assertEqual(self.summary("out")["contrasts"][0]["paired_replicates"], 4)
        first = self.table("out/module_changes.tsv")[0]
        self.assertEqual(first["measure"], "coherence")
        self.assertLess(float(first["high"]), 0)

    def test_each_condition_is_compared_with_the_reference(self):
        self.simulate("--conditions", 3, cells=3600)
        self.assert_finds(*DESIGN, condition="case2")
        self.scena("compare", *INPUT, *DESIGN, "--reference", "CASE2")
        contrasts = self.summary("out")["contrasts"]
        self.assertEqual([c["condition"] for c in contrasts], ["case1", "control"])
        self.refused("compare", *INPUT, *DESIGN, "--reference", "x", saying="'case2', 'control'")

    def test_a_trait(self):
        self.simulate("--conditions", 6, donors=3, cells=6000)
        self.add_dose()
        self.assert_finds("--condition", "dose", "--replicates", "donor")
        first = self.table("out/differences.tsv")[0]
        self.assertAlmostEqual(10 * float(first["slope"]), float(first["difference"]), places=4)

    def test_a_trait_of_cells_that_are_the_units(self):
        changes = ["--conditions", 6, "--donor-spread", 0, "--shifted", 0.3]
        self.simulate(*changes, donors=1, cells=6000)
        self.add_dose()
        self.assert_finds("--condition", "dose", "--cells-as-replicates")

    def test_replicates_are_needed_unless_cells_are_the_units(self):
        self.simulate("--donor-spread", 0, donors=1)
        condition = ["--condition", "condition"]
        self.refused("compare", *INPUT, *condition, saying="--cells-as-replicates", code=2)
        self.refused("compare", *INPUT, *DESIGN, saying="has one replicate")
        self.assertFalse((self.folder / "out").exists())
        totals = np.zeros(2)
        for seed in 1, 2, 3, 4:
            self.simulate("--donor-spread", 0, "--seed", seed, donors=1)
            totals += self.calls(*condition, "--cells-as-replicates")
        self.assertGreater(totals[0], 160)
        self.assertLess(totals[1], 0.09 * totals.sum())

    def test_covariates_of_donors_and_of_cells(self):
        self.simulate(donors=5, cells=3000)
        self.add_column("age", lambda row: 20 + int(row["donor"][5:]) * 17 % 50)
        self.add_column("site", lambda row: row["condition"] + str(int(row["donor"][5:]) % 2))
        self.assert_finds(*DESIGN, "--covariates", "age")
        self.assertEqual(self.summary("out")["covariates"], ["age:number"])
        self.refused("compare", *INPUT, *DESIGN, "--covariates", "site", saying="confounded")

    def test_a_change_of_cell_types_is_removed_by_their_covariate(self):
        self.simulate("--rewired", 0, donors=6, cells=12000)
        mixed = {("case", f"type{number}") for number in range(2, 6)}
        self.add_column(
            "condition", lambda r: "" if (r["condition"], r["label"]) in mixed else r["condition"]
        )
        self.assertGreater(sum(self.calls(*DESIGN)), 25)
        self.assertLess(sum(self.calls(*DESIGN, "--covariates", "label")), 5)

    def test_groups_and_what_is_too_small(self):
        self.simulate("--size-ratio", 1)
        self.add_column("kind", lambda r: r["label"] < "type3" if r["cell"][-2:] > "00" else "rare")
        self.add_column("donor", lambda r: "<b>tiny" if r["cell"].endswith("007") else r["donor"])
        self.scena("compare", *INPUT, *DESIGN, "--group-by", "kind")
        summary = self.summary("out")
        self.assertEqual({group["name"] for group in summary["groups"]}, {"True", "False"})
        self.assertEqual([group["name"] for group in summary["untested"]], ["rare"])
        samples = self.table("out/True/samples.tsv") + self.table("out/False/samples.tsv")
        self.assertEqual({s["replicate"] for s in samples if s["used"] != "yes"}, {"<b>tiny"})
        self.assertNotIn("<b>tiny", (self.folder / "out/report.html").read_text())

    def test_two_mpi_ranks_give_the_result_of_one(self):
        program = Path(COMMAND).with_name("scena-mpi")
        if not (program.exists() and shutil.which("mpirun")):
            self.skipTest("scena-mpi is not built")
        self.simulate("--paired", donors=3)
        self.scena("compare", *INPUT, *DESIGN)
        launch = ["mpirun", "-n", "2", "--oversubscribe", "--mca", "btl", "self,vader"]
        launch += ["--allow-run-as-root"] if os.geteuid() == 0 else []
        words = [*launch, program, "compare", *INPUT[:-1], "team", *DESIGN]
        subprocess.run(words, cwd=self.folder, check=True, timeout=120)
        for name, column in ("differences", "difference"), ("sample_values", "value"):
            one, two = (
                sorted(float(row[column]) for row in self.table(f"{out}/{name}.tsv"))
                for out in ("out", "team")
            )
            np.testing.assert_allclose(one, two, atol=1e-3)

    def test_the_interferon_response_is_named_in_every_cell_type(self):
        data = self.data("counts/kang_2donors_ifnb")
        cells = ["--cells", data / "labels.csv", "--group-by", "label", "--genes", 1000]
        self.scena("compare", data / "counts.csv.gz", *cells, *DESIGN, "--out", "out")
        groups = self.summary("out")["groups"]
        self.assertEqual(len(groups), 4)
        for group in groups:
            rows = self.table(f"out/{group['folder']}/module_changes.tsv")
            (row,) = [r for r in rows if r["kind"] == "response" and float(r["low"]) > 1]
            self.assertLess(float(row["fdr"]), 0.01)
            expected = {"ISG15", "IFIT1", "IFIT2", "IFIT3", "MX1", "RSAD2", "IFI6", "CXCL10"}
            expected |= {"IFI27", "IFI44L", "CMPK2", "CXCL11"}
            self.assertGreaterEqual(len(expected & set(row["leading_genes"].split(", "))), 3)
