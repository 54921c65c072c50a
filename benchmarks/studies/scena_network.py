#!/usr/bin/python3
"""Builds the SCENA paper's Figure 7 for the Darmanis brain cells: a network of 500 genes.

The figure is in network/report.html of the folder it writes.
"""

from common import parse_arguments, print_table, prior_flags, read_table, run


def main() -> None:
    arguments = parse_arguments(__doc__, "scena-network")
    folder = arguments.data / "counts/darmanis_366"
    estimate, out = arguments.out / "correlation", arguments.out / "network"
    method = ["--method", "paper-ridge", "--genes", "common", "--normalize", "none"]
    run(
        arguments.scena,
        "correlate",
        folder / "counts.csv.gz",
        *method,
        *prior_flags(arguments.data),
        out=estimate,
    )
    flags = [
        "--labels",
        folder / "labels.csv",
        "--communities",
        "betweenness",
        "--kegg",
        arguments.data / "priors/kegg_human.gmt",
    ]
    summary = run(arguments.scena, "network", estimate, "--top", 500, "--ebic", *flags, out=out)

    print_table(
        "{edges} edges, {communities} communities, modularity {modularity:.2f}".format(**summary),
        ["gene", "edges"],
        ([hub["gene"], hub["degree"]] for hub in summary["hubs"][:5]),
    )
    print_table(
        "Pathways enriched at an FDR of 5%",
        ["community", "genes", "pathway", "overlap", "FDR"],
        (
            [
                row["community"],
                row["community_size"],
                row["description"],
                row["overlap"],
                f"{float(row['fdr']):.2g}",
            ]
            for row in read_table(out / "enrichment.tsv")
            if float(row["fdr"]) < 0.05
        ),
    )


if __name__ == "__main__":
    main()
