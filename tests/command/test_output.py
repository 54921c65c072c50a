"""Usage errors, and what is left on disk when a run fails."""

import csv
import resource
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
from support import COMMAND, CommandTest, simulate_counts, snapshot

CORRELATE = ["correlate", "counts.csv", "--method", "pearson", "--out", "out"]


class Usage(CommandTest):
    def test_bad_usage_exits_with_2(self):
        self.refused(saying="correlate", code=2)
        self.refused("correlate", "counts.csv", saying="--out", code=2)
        for flag, value in ("--memory", "lots"), ("--threads", "-1"), ("--fdr", "2"), ("--x", "1"):
            self.refused(*CORRELATE, flag, value, saying=flag, code=2)
        self.assertEqual(snapshot(self.folder), {})

    def test_an_unknown_command_or_argument_is_named(self):
        job = ["corelate", "counts.csv", "--out", "out"]
        self.refused(*job, saying=["no such command: 'corelate'", "'correlate'"], code=2)
        self.refused(*CORRELATE, "one", "two", saying="one two", code=2)

    def test_a_bad_out_fails_before_the_input_is_read(self):
        self.write("file", "")
        for job in "correlate", "impute", "modules", "network", "evaluate", "nearest":
            self.refused(job, "missing.csv", "--out", "file/x.npy", saying="cannot be written")
        job = ["simulate", "--out", "z.csv", "--truth", "file/x.npy"]
        self.refused(*job, saying="cannot be written")
        self.assertEqual(list(snapshot(self.folder)), [Path("file")])

    def test_simulate_writes_no_file_twice(self):
        for out, labels in ("z.csv", "./z.csv"), ("z.mtx", "z.genes.tsv"):
            self.refused("simulate", "--out", out, "--labels", labels, saying="twice", code=2)
        self.assertEqual(snapshot(self.folder), {})

    def test_a_job_does_not_replace_its_own_input(self):
        self.write_counts()
        for job in ["correlate"], ["impute"], ["cluster", "--clusters", 2]:
            flags = [*job[1:], "--out", job[0]]
            self.scena(job[0], "counts.csv", *flags, "--format", "h5ad")
            (self.folder / f"{job[0]}.h5ad").symlink_to(f"{job[0]}/result.h5ad")
            before = snapshot(self.folder)
            for name in f"{job[0]}/result.h5ad", f"{job[0]}.h5ad":
                self.refused(job[0], name, *flags, saying=["earlier result", "another --out"])
            self.assertEqual(snapshot(self.folder), before)
        self.scena(*CORRELATE)
        self.scena(*CORRELATE, "--genes", "out/genes.txt")

    def test_quiet_keeps_the_notes_in_the_summary(self):
        self.write_counts()
        self.assertEqual(self.scena(*CORRELATE, "--quiet").stderr, "")
        self.assertIn("counts.csv: 40 genes x 120 cells", self.summary("out")["notes"])


class EarlierResult(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_counts()
        self.scena(*CORRELATE)
        self.write("out/mine.txt", "keep")
        self.before = snapshot(self.folder / "out")

    def assert_untouched(self):
        self.assertEqual(snapshot(self.folder / "out"), self.before)

    def test_bad_input(self):
        for text, saying in ("gene,a,b,c\nA,1,2\n", "counts.csv"), ("g,a,b\nA,1,2\n", "at least 3"):
            self.write("counts.csv", text)
            self.refused(*CORRELATE, saying=saying)
            self.assert_untouched()

    def test_a_full_disk(self):
        for size, format in (3000, "npy"), (30_000, "h5ad"):
            done = self.scena(
                *CORRELATE,
                *("--format", format),
                code=1,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
            )
            self.assertIn("cannot be written: File too large", done.stderr)
            self.assert_untouched()

    def test_another_command_does_not_replace_it(self):
        self.refused("network", "out", "--lambda", "0.3", "--out", "out", saying="another --out")
        self.assert_untouched()

    def interrupt(self, how):
        """The counts come through a pipe, so the command is surely at work when it is signalled."""
        command = [COMMAND, "correlate", "/dev/stdin", *CORRELATE[2:]]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=self.folder, bufsize=0, **pipes) as process:
            process.stdin.write(b"gene,a,b,c\n" + b"A,1,2,3\n" * 2**18)
            process.send_signal(how)
            with self.assertRaises(BrokenPipeError):
                while True:
                    process.stdin.write(b"A,1,2,3\n" * 2**12)
        return process.returncode

    def test_ctrl_c(self):
        self.assertEqual(self.interrupt(signal.SIGINT), 130)
        self.assert_untouched()

    def test_a_kill_leaves_only_a_hidden_folder_that_the_next_run_removes(self):
        self.interrupt(signal.SIGKILL)
        after = snapshot(self.folder / "out")
        visible = {p: v for p, v in after.items() if not str(p).startswith(".scena-partial")}
        self.assertEqual(visible, self.before)
        self.scena(*CORRELATE)
        self.assert_untouched()


class Formats(CommandTest):
    def csv_values(self, name):
        with open(self.folder / "out" / name) as file:
            return np.array([row[1:] for row in csv.reader(file)][1:], "f4")

    def assert_written(self, arguments, places):
        self.write_counts(simulate_counts(60))
        self.scena(*arguments, "--format", "csv")
        for name in places:
            stored = np.load(self.folder / f"out/{name}.npy")
            np.testing.assert_array_equal(self.csv_values(f"{name}.csv"), stored)
        self.scena(*arguments, "--format", "h5ad")
        self.assertEqual(list(self.folder.glob("out/*.csv")), [])
        with h5py.File(self.folder / "out/result.h5ad") as file:
            for name, place in places.items():
                stored = np.load(self.folder / f"out/{name}.npy")
                expected = stored.T if name in ("imputed", "H") else stored
                np.testing.assert_array_equal(file[place], expected)

    def test_correlate(self):
        self.assert_written(CORRELATE, {"correlation": "varp/correlation"})

    def test_impute(self):
        places = {"imputed": "X", "W": "varm/wedge", "H": "obsm/X_wedge"}
        self.assert_written(["impute", "counts.csv", "--rank", "3", "--out", "out"], places)

    def test_cluster(self):
        places = {"scores": "obsm/X_pca", "loadings": "varm/PCs"}
        self.assert_written(["cluster", "counts.csv", "--clusters", "3", "--out", "out"], places)
        with h5py.File(self.folder / "out/result.h5ad") as file:
            found = file["obs/cluster/categories"].asstr()[:][file["obs/cluster/codes"][:]]
        self.assertEqual(list(found), [row["cluster"] for row in self.table("out/clusters.tsv")])
