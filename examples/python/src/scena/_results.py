"""Each workflow's result, with its tables and matrices labelled."""

from __future__ import annotations

from functools import cached_property

import pandas as pd

from ._job import run_held
from ._result import Result
from ._types import Array, Names


def components(values: Array, rows: pd.Index[str]) -> pd.DataFrame:
    columns = [f"component{number + 1}" for number in range(values.shape[1])]
    return pd.DataFrame(values, rows, columns, copy=False)


class Correlation(Result, command="correlate"):
    """The result of `correlate`."""

    _preview = "edges"

    @cached_property
    def correlation(self) -> pd.DataFrame:
        """Genes x genes."""
        return self._gene_matrix("correlation", "it has `.against_all`")

    @cached_property
    def against_all(self) -> pd.DataFrame:
        """The genes of `against_all` x all chosen genes."""
        values = self._matrix("against_all", "it has `.correlation`")
        return pd.DataFrame(values, self._names("listed"), self.genes, copy=False)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The pairs that passed the test, the most specific first, with 95% intervals."""
        return self._table("edges")

    @cached_property
    def variance(self) -> pd.Series[float]:
        """Of each gene's log values."""
        return pd.Series(self._matrix("variance")[:, 0], self.genes, name="variance")

    @cached_property
    def genes(self) -> pd.Index[str]:
        """The chosen genes, in the order of the counts."""
        return self._names("genes")

    def partners(
        self, genes: Names, *, top: int | None = None, sign: str | None = None
    ) -> pd.DataFrame:
        """The best supported partners of a gene, or of several, as `scena query` lists them.

        `top` is how many for each gene, and `sign` is "both", "positive" or "negative". The column
        `cells` says in how many cells both genes are counted, if the counts are still there.
        """
        asked = [genes] if isinstance(genes, str) else genes
        held = run_held("query", estimate=self, genes=asked, top=top, sign=sign)
        table = Result(held)._table("partners")
        return table if "group_by" in self.summary else table.drop(columns="group")

    def _findings(self) -> list[str]:
        edges = self.summary["edges"]
        found = [f"{edges['significant']:,} of {edges['tested']:,} pairs are edges."]
        return found + [self.summary["verdict"]["finding"]] if "verdict" in self.summary else found


class Nearest(Result, command="nearest"):
    """The result of `nearest`."""

    @cached_property
    def correlation(self) -> pd.DataFrame:
        """Genes x genes, positive semidefinite and with a unit diagonal."""
        return self._gene_matrix("correlation")

    def _findings(self) -> list[str]:
        return [f"It is at a distance of {self.summary['distance']:.4g}."]


class Comparison(Result, command="compare"):
    """The result of `compare`. Each table has all contrasts, told apart by `condition`."""

    _preview = "differences"

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Pairs with their correlation in the reference and in the condition, by increasing p."""
        return self._table("differences")

    @cached_property
    def rewired_genes(self) -> pd.DataFrame:
        """Each gene's change over all its pairs."""
        return self._table("rewired_genes")

    @cached_property
    def modules(self) -> pd.DataFrame:
        """The genes of the modules that were tested."""
        return self._table("modules", "gene")

    @cached_property
    def module_changes(self) -> pd.DataFrame:
        """Each module's change in activity and in coherence."""
        return self._table("module_changes")

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Each replicate in each condition, and whether it was used."""
        return self._table("samples")

    @cached_property
    def sample_values(self) -> pd.DataFrame:
        """Each sample's own value for the modules and the first pairs."""
        return self._table("sample_values")

    def _findings(self) -> list[str]:
        return [
            f"{each['condition']} against {each['reference']}, in {each['samples']:,} samples: "
            f"{each['changed_pairs']:,} of {each['tested_pairs']:,} pairs changed, "
            f"and the activity of {each['changed_activity']:,} modules."
            for each in self.summary["contrasts"]
        ]


class Modules(Result, command="modules"):
    """The result of `modules`."""

    _preview = "overview"

    @cached_property
    def modules(self) -> pd.DataFrame:
        """For each gene its main module, or 0, and its centrality, rank and weight there."""
        return self._table("modules", "gene")

    @cached_property
    def memberships(self) -> pd.DataFrame:
        """A row for each `gene` of each `module`, with its `loading`. Modules may overlap."""
        return self._table("memberships")

    @cached_property
    def overview(self) -> pd.DataFrame:
        """For each module its size, its lead genes, and how well it repeats in half the cells.

        With groups, it has each group's modules, and the `family` that matches them across groups.
        """
        return self._table("overview", None if "groups" in self.summary else "module")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Cells x modules."""
        return self._table("scores", "cell", "pass `counts` to `modules`")

    @cached_property
    def activity(self) -> pd.DataFrame:
        """For each label its number of cells and their mean scores."""
        return self._table("activity", "label", "pass `labels` to `modules`")

    @cached_property
    def enrichment(self) -> pd.DataFrame:
        """The gene sets in which modules are enriched."""
        return self._table("enrichment", remedy="pass gene sets as `kegg`")

    @property
    def members(self) -> dict[str, list[str]]:
        """The genes of "module1", "module2", ..., the lead genes first."""
        ranked = self.modules[self.modules["module"] > 0].sort_values("rank")
        return {f"module{number}": list(rows.index) for number, rows in ranked.groupby("module")}

    def _findings(self) -> list[str]:
        sizes = self.summary["sizes"]
        return [f"{len(sizes):,} modules hold {sum(sizes):,} genes."]


class Scores(Result, command="score"):
    """The result of `score`."""

    _preview = "preservation"

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Cells x modules."""
        return self._table("scores", "cell")

    @cached_property
    def preservation(self) -> pd.DataFrame:
        """How well each module holds together in these cells."""
        return self._table("preservation", "module")

    @cached_property
    def activity(self) -> pd.DataFrame:
        """For each label its number of cells and their mean scores."""
        return self._table("activity", "label", "pass `labels` to `score`")

    def _findings(self) -> list[str]:
        return [f"{self.summary['modules']:,} modules are scored."]


class Regulons(Result, command="regulons"):
    """The result of `regulons`."""

    _preview = "overview"

    @cached_property
    def regulons(self) -> pd.DataFrame:
        """A row for each `regulator` and supported `target`, with its `weight` and `evidence`."""
        return self._table("regulons")

    @cached_property
    def overview(self) -> pd.DataFrame:
        """For each regulator its support, where it is active, and who shares its targets."""
        return self._table("overview", "regulator")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Cells x regulators, at unit variance."""
        return self._table("scores", "cell", "pass `counts` to `regulons`")

    @cached_property
    def activity(self) -> pd.DataFrame:
        """For each label its number of cells and their mean scores."""
        return self._table("activity", "label", "pass `labels` to `regulons`")

    def _findings(self) -> list[str]:
        summary = self.summary
        found = [f"{summary['regulons']:,} of {summary['regulators']:,} regulators have a regulon."]
        return found + ["The targets are inferred, and unconfirmed."] * summary["inferred"]


class Network(Result, command="network"):
    """The result of `network`."""

    _preview = "edges"

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The direct links with their partial correlations, the strongest first."""
        return self._table("edges")

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """Each gene's community and degree."""
        return self._table("nodes", "gene")

    @cached_property
    def precision(self) -> pd.DataFrame:
        """Genes x genes."""
        return self._gene_matrix("precision")

    @cached_property
    def anova(self) -> pd.DataFrame:
        """How well each gene tells the labels apart."""
        return self._table("anova", "gene", "pass `labels` to `network`")

    @cached_property
    def enrichment(self) -> pd.DataFrame:
        """The gene sets in which communities are enriched."""
        return self._table("enrichment", remedy="pass gene sets as `kegg`")

    def _findings(self) -> list[str]:
        return [f"{self.summary['edges']:,} edges, in {self.summary['communities']:,} communities."]


class Imputation(Result, command="impute"):
    """The result of `impute`."""

    @cached_property
    def imputed(self) -> pd.DataFrame:
        """Cells x genes, on the scale of `summary["scale"]`."""
        return self._of_cells("imputed", "it has the factors `.W` and `.H`")

    @cached_property
    def standard_error(self) -> pd.DataFrame:
        """Cells x genes."""
        return self._of_cells("standard_error", 'only `method="saver"` gives it')

    @cached_property
    def W(self) -> pd.DataFrame:
        """Genes x components."""
        return components(self._matrix("W", "scena and wedge give it"), self._names("genes"))

    @cached_property
    def H(self) -> pd.DataFrame:
        """Cells x components."""
        return components(self._matrix("H", "scena and wedge give it").T, self._names("cells"))

    @cached_property
    def dispersion(self) -> pd.Series[float]:
        """Of each gene around the factors."""
        values = self._matrix("dispersion", 'only `method="scena"` gives it')
        return pd.Series(values[:, 0], self._names("genes"), name="dispersion")

    def _of_cells(self, key: str, remedy: str) -> pd.DataFrame:
        values = self._matrix(key, remedy).T
        return pd.DataFrame(values, self._names("cells"), self._names("genes"), copy=False)

    def _findings(self) -> list[str]:
        return [f"By the method {self.summary['method']}, as {self.summary['scale']}."]


class Clusters(Result, command="cluster"):
    """The result of `cluster`."""

    _preview = "markers"

    @cached_property
    def clusters(self) -> pd.Series[int]:
        """Each cell's cluster, from 1."""
        return self._table("clusters", "cell")["cluster"]

    @cached_property
    def levels(self) -> pd.DataFrame:
        """Each cell's `cluster` and, unless their number was given, its `coarse` and `fine` one."""
        return self._table("clusters", "cell")

    @cached_property
    def markers(self) -> pd.DataFrame:
        """The genes that set each cluster apart."""
        return self._table("markers")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Cells x principal components."""
        return components(self._matrix("scores"), self.clusters.index)

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """Genes x principal components."""
        return components(self._matrix("loadings"), self._names("genes"))

    def _findings(self) -> list[str]:
        found = [f"{self.summary['clusters']:,} clusters."]
        if "ari" in self.summary:
            found.append(f"The adjusted Rand index is {self.summary['ari']:.3g}.")
        return found
