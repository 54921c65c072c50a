"""The reports, in a headless browser. Without it, Selenium and librsvg these tests skip."""

import os
import shlex
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from support import CommandTest, simulate_counts

HOSTILE = ["<script>alert(1)</script>", "A&B", "=1+1", "'><img src=x onerror=alert(1)>"]


def start_browser():
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    if not all(map(shutil.which, ["chromium", "chromedriver", "rsvg-convert"])):
        raise ImportError("chromium, chromedriver and rsvg-convert are not all on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in "headless", "disable-gpu", "disable-background-networking", "disable-dev-shm-usage":
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Reports(CommandTest):
    @classmethod
    def setUpClass(cls):
        try:
            cls.browser = start_browser()
        except ImportError as missing:
            if os.environ.get("SCENA_REQUIRE_BROWSER"):
                raise
            raise unittest.SkipTest(str(missing))
        cls.addClassCleanup(cls.browser.quit)
        phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        cls.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)

    def setUp(self):
        super().setUp()
        self.genes = HOSTILE + [f"g{g}" for g in range(4, 60)]
        self.write_counts(simulate_counts(60), genes=self.genes)
        self.write(
            "labels.csv", "cell,label\n" + "".join(f"c{c},{HOSTILE[c % 3]}\n" for c in range(120))
        )

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def open(self, folder, figures):
        """Checks what every page must keep, and returns its text."""
        self.browser.get((self.folder / folder / "report.html").as_uri())
        self.assertEqual(self.browser.get_log("browser"), [])
        run = self.browser.execute_script
        self.assertEqual(run("return performance.getEntriesByType('resource').length"), 0)
        self.assertEqual((len(self.all("script")), len(self.all("img"))), (1, 0))
        self.assertGreaterEqual(len(self.all("figure svg")), figures)
        self.assertTrue(self.all("h1 + p + .verdict"))
        self.assertLessEqual(run("return document.documentElement.scrollWidth"), 390)
        for figure in self.saved_figures():
            self.render(figure)
        return run("return document.querySelector('main').textContent")

    def saved_figures(self):
        return self.browser.execute_async_script(
            """const texts = [];
               HTMLAnchorElement.prototype.click = () => {};
               URL.createObjectURL = blob => { texts.push(blob.text()); return ''; };
               document.querySelectorAll('figure button').forEach(button => button.click());
               Promise.all(texts).then(arguments[0]);"""
        )

    def render(self, svg):
        done = subprocess.run(["rsvg-convert"], input=svg.encode(), capture_output=True, check=True)
        self.assertEqual(done.stderr, b"")
        return done.stdout

    def look_up(self, name):
        """The answer, and the partners."""
        box = self.all(".lookup input")[0]
        box.clear()
        box.send_keys(name)
        partners = [cell.text for cell in self.all(".lookup td:first-child")]
        return self.all(".lookup p")[0].text, partners

    def test_any_gene_can_be_looked_up(self):
        self.write("genes.txt", "\n".join(self.genes[:-1]) + "\n")
        self.scena("correlate", "counts.csv", "--genes", "genes.txt", "--out", "out")
        self.assertIn("The 95% intervals of the best-supported", self.open("out", 4))
        pairs = [
            {edge[end].replace("'=", "=") for end in ("gene_a", "gene_b")}
            for edge in self.table("out/edges.tsv")
        ]
        for gene in "A&B", HOSTILE[0], "g5":
            expected = [(pair - {gene}).pop() for pair in pairs if gene in pair]
            answer, partners = self.look_up(gene.swapcase())
            self.assertTrue(answer.startswith(f"{gene} has {len(expected)} edges"), answer)
            # A page holds a gene's first 50 edges.
            self.assertEqual(partners[:50], expected[:50])
        self.assertIn("g50", self.all(".lookup p")[1].text)
        self.assertIn("g59 was not analysed", self.look_up("g59")[0])
        self.assertIn("no gene here has this name", self.look_up("CD79A")[0])
        self.assertEqual((self.all("img"), self.browser.get_log("browser")), ([], []))

    def test_a_gene_without_edges_says_so(self):
        self.scena("correlate", "counts.csv", "--fdr", "1e-200", "--out", "out")
        self.open("out", 4)
        self.assertEqual(self.look_up("g5"), ("g5 has no edges.", []))

    def test_a_saved_heatmap_has_sharp_cells_outside_the_browser(self):
        self.scena("correlate", "counts.csv", "--out", "out")
        self.open("out", 4)
        svg = self.saved_figures()[0]
        frame = ElementTree.fromstring(svg).find(".//*[@data-rows]").attrib
        box = [round(float(frame[key])) for key in ("x", "y", "width", "height")]
        # The centres of the diagonal's cells, and a point near a corner of each.
        colours = self.browser.execute_async_script(
            """const [bytes, [x, y, width], count, done] = arguments;
               createImageBitmap(new Blob([new Uint8Array(bytes)])).then(image => {
                 const canvas = new OffscreenCanvas(image.width, image.height)
                   .getContext('2d', {willReadFrequently: true});
                 canvas.drawImage(image, 0, 0);
                 done([...Array(count).keys()].flatMap(n => [0.3, 0.5].map(part => {
                   const along = Math.round((n + part) * width / count);
                   return [...canvas.getImageData(x + along, y + along, 1, 1).data].join();
                 })));
               });""",
            list(self.render(svg)), box, frame["data-rows"].count("\n")
        )
        self.assertEqual(set(colours), {"156,18,39,255"})

    def test_tables_sort_by_keyboard_and_the_command_can_be_pasted(self):
        self.scena("correlate", "counts.csv", "--out", "Ann's result")
        self.open("Ann's result", 4)
        words = shlex.split(self.all("code")[0].text)
        self.assertEqual(words[:5], ["scena", "correlate", "counts.csv", "--out", "Ann's result"])
        edges = self.all(".table")[1]
        edges.find_elements("css selector", "th button")[6].send_keys("\n")
        shown = self.browser.execute_script(
            "return [...arguments[0].querySelectorAll('td:nth-child(7)')].map(c => +c.textContent)",
            edges,
        )
        self.assertGreater(len(set(shown)), 20)
        self.assertEqual(shown, sorted(shown))

    def test_modules_and_score_show_activity_by_cell_type(self):
        self.scena("correlate", "counts.csv", "--cells", "labels.csv", "--out", "out")
        self.scena("modules", "out", "--out", "modules")
        self.assertIn("Activity by label", self.open("modules", 2))
        module = {row["gene"]: row["module"] for row in self.table("modules/modules.tsv")}["g5"]
        self.assertIn(f"g5 is in module {module}:", self.look_up("g5")[0])
        self.scena("score", "modules", "counts.csv", "--cells", "labels.csv", "--out", "scores")
        text = self.open("scores", 2)
        self.assertIn("Activity by label", text)
        self.assertIn(HOSTILE[0], text)

    def test_the_network_marks_a_gene(self):
        self.scena("correlate", "counts.csv", "--out", "out")
        self.scena("network", "out", "--out", "net")
        self.assertNotIn("penalty", self.open("net", 1))
        node = next(row for row in self.table("net/nodes.tsv")[4:] if int(row["degree"]) > 0)
        answer, partners = self.look_up(node["gene"])
        self.assertIn(f"community {node['community']}.", answer)
        self.assertEqual(len(partners), int(node["degree"]))
        self.assertEqual(len(self.all(".marked circle")), len(partners) + 1)
        self.assertEqual(self.all(".marked text")[1].text, node["gene"])

    def test_hostile_names_stay_text_in_the_page_in_graphml_and_in_tables(self):
        self.scena("correlate", "counts.csv", "--format", "csv", "--out", "out")
        self.write("sets.gmt", "\t".join(["set", HOSTILE[0], *self.genes[::3]]) + "\n")
        self.scena("network", "out", "--edges", "300", "--kegg", "sets.gmt", "--out", "net")
        for folder in "out", "net":
            text = self.open(folder, 1)
            self.assertEqual([name for name in HOSTILE if name not in text], [])
        graph = ElementTree.parse(self.folder / "net/network.graphml")
        texts = {text for node in graph.iter() for text in (node.text, *node.attrib.values())}
        self.assertLessEqual(set(HOSTILE), texts)
        for table in "out/edges.tsv", "out/correlation.csv", "net/nodes.tsv", "net/edges.tsv":
            text = (self.folder / table).read_text()
            self.assertEqual(text.count("=1+1"), text.count("'=1+1"), table)
            self.assertIn("=1+1", text)
        self.assertEqual((self.folder / "out/genes.txt").read_text().splitlines(), self.genes)

    def test_groups_link_to_their_pages(self):
        grouping = ["--cells", "labels.csv", "--group-by", "label"]
        self.scena("correlate", "counts.csv", *grouping, "--out", "out")
        self.assertIn(HOSTILE[0], self.open("out", 0))
        self.all("a")[1].click()
        self.assertEqual(self.browser.title, "Gene correlations in A&B")
        notes = self.all("ul")[0].text
        self.assertEqual([name in notes for name in HOSTILE[:3]], [False, True, False])
        self.look_up("g5")
        self.all("nav a")[3].click()
        self.assertEqual(self.browser.title, "Gene correlations in =1+1")
        self.assertIn("g5 has", self.all(".lookup p")[0].text)

    def test_impute(self):
        self.scena("impute", "counts.csv", "--rank", "3", "--factors-only", "--out", "out")
        self.assertIn("Expression before and after", self.open("out", 4))

    def test_cluster(self):
        self.scena(
            "cluster", "counts.csv", "--clusters", 3, "--labels", "labels.csv", "--out", "out"
        )
        self.assertIn(HOSTILE[0], self.open("out", 5))

    def test_evaluate(self):
        methods = ["--methods", "pearson,scena", "--repeats", 1, "--labels", "labels.csv"]
        self.scena("evaluate", "counts.csv", *methods, "--rate", 30, "--out", "out")
        self.assertIn("Mean squared error", self.open("out", 7))
        verdict = self.all(".verdict strong")[0].text
        scores = self.summary("out")["methods"]
        for key, sign, measure in ("mse", -1, "squared error"), ("f1", 1, "networks"):
            worse, best = sorted((sign * scores[name][key], name) for name in scores)
            leader = "no method" if best[0] - worse[0] <= 0.01 * abs(best[0]) else f"'{best[1]}'"
            self.assertRegex(verdict, f"{measure}[^;]*, {leader} did best")
