"""What the tests of the `scena` command share. SCENA_COMMAND names the program."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
COMMAND = str(Path(os.environ.get("SCENA_COMMAND") or ROOT / "build" / "scena").resolve())


def simulate_counts(genes=40, cells=120, seed=1):
    """Genes x cells. Three cell types, by cell number modulo 3, each raise a third of the genes."""
    rng = np.random.default_rng(seed)
    raised = np.arange(genes)[:, None] % 3 == np.arange(cells) % 3
    level = rng.lognormal(0.5, 0.5, (genes, 1)) * np.where(raised, 5, 1)
    return rng.poisson(level * rng.lognormal(0, 0.3, cells))


def snapshot(folder):
    """Every file below a folder, hidden ones too, with its bytes."""
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


class CommandTest(unittest.TestCase):
    """Each test runs in a folder of its own, `self.folder`."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def scena(self, *arguments, code=0, **options):
        """Runs the command and checks its exit code."""
        done = subprocess.run(
            [COMMAND, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def refused(self, *arguments, saying, code=1):
        """Checks that the command fails with a message that holds `saying`, or each of a list."""
        message = self.scena(*arguments, code=code).stderr
        for part in [saying] if isinstance(saying, str) else saying:
            self.assertIn(part, message)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write_counts(self, counts=None, name="counts.csv", genes=None):
        """Names the genes g0, g1, ... and the cells c0, c1, ..."""
        counts = simulate_counts() if counts is None else counts
        genes = genes or [f"g{g}" for g in range(len(counts))]
        rows = [["gene", *(f"c{c}" for c in range(counts.shape[1]))]]
        rows += [[gene, *map(str, row)] for gene, row in zip(genes, counts.tolist())]
        return self.write(name, "".join(",".join(row) + "\n" for row in rows))

    def summary(self, out):
        return json.loads((self.folder / out / "summary.json").read_text())

    def table(self, name):
        """The rows of a TSV file as dictionaries."""
        header, *rows = (self.folder / name).read_text().splitlines()
        return [dict(zip(header.split("\t"), row.split("\t"))) for row in rows]

    def data(self, relative):
        """A path below SCENA_TEST_DATA. Without it, the test skips."""
        if not os.environ.get("SCENA_TEST_DATA"):
            self.skipTest("SCENA_TEST_DATA is not set")
        return Path(os.environ["SCENA_TEST_DATA"]).resolve() / relative
