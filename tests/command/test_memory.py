"""The memory that a refusal asks for is enough, and is not exceeded."""

import re
import subprocess
import sys

from support import COMMAND, CommandTest, simulate_counts

# A child's peak starts at its parent's size, so the parent must be small.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Memory(CommandTest):
    def assert_peak_within(self, words, megabytes):
        measured = [sys.executable, "-c", MEASURE, COMMAND, *words, "--memory", f"{megabytes}M"]
        peak = int(subprocess.check_output(measured, cwd=self.folder).split()[-1])
        self.assertLess(peak, megabytes * 1024 ** (2 if sys.platform == "darwin" else 1))

    def assert_requested_budget_suffices(self, words, insufficient):
        refusal = self.scena(*words, "--memory", insufficient, code=1).stderr
        self.assert_peak_within(words, int(re.search(r"needs (\d+) MB", refusal)[1]))

    def test_a_long_list_of_edges_counts_against_the_budget(self):
        self.scena("simulate", "--genes", 1000, "--cells", 200, "--out", "counts.h5ad")
        self.scena("correlate", "counts.h5ad", "--fdr", 1, "--out", "estimate")
        self.assertGreater(self.summary("estimate")["edges"]["listed"], 400_000)
        gene = (self.folder / "estimate/genes.txt").read_text().split()[0]
        self.assert_peak_within(["query", "estimate", gene, "--quiet"], 60)
        for job in "modules", "network":
            self.assert_requested_budget_suffices([job, "estimate", "--out", job, "--quiet"], "60M")

    def test_crossed_covariates_count_against_the_budget(self):
        self.write_counts(simulate_counts(20, 3000))
        rows = "".join(f"c{c},a{c % 500},b{c % 499}\n" for c in range(3000))
        self.write("cells.csv", "cell,a,b\n" + rows)
        words = "correlate counts.csv --cells cells.csv --covariates a,b --out out --quiet".split()
        self.assert_requested_budget_suffices(words, "70M")

    def test_a_job_runs_within_what_its_refusal_asks_for(self):
        self.scena("simulate", "--genes", 1500, "--cells", 1500, "--out", "counts.h5ad")
        self.scena("correlate", "counts.h5ad", "--out", "estimate")
        for job in (
            "correlate counts.h5ad",
            "impute counts.h5ad --rank 5",
            "impute counts.h5ad --method alra",
            "network estimate --top 1000 --lambda 0.3",
            "modules estimate",
            "cluster counts.h5ad --clusters 5",
            "cluster counts.h5ad --clusters 5 --correlation estimate",
            "evaluate counts.h5ad --methods pearson,scena --repeats 1",
        ):
            with self.subTest(job):
                words = [*job.split(), "--out", job.split()[0], "--quiet"]
                self.assert_requested_budget_suffices(words, "8M")
