"""Writes random links as STRING lays them out, both directions listed, and their info file."""

import gzip
import sys
from pathlib import Path

import numpy as np

PROTEINS = 19_699


def main(links: Path, pairs: int) -> None:
    rng = np.random.default_rng(1)
    ids = [f"9606.ENSP{number:011d}" for number in np.sort(rng.choice(500_000, PROTEINS, False))]
    with gzip.open(links.with_name(links.name.replace("links", "info")), "wt") as info:
        print("#string_protein_id\tpreferred_name\tprotein_size\tannotation", file=info)
        info.writelines(f"{id}\tGENE{p}\t100\tA protein\n" for p, id in enumerate(ids))
    ends = np.sort(rng.integers(PROTEINS, size=(int(1.1 * pairs), 2)))
    codes = np.unique(ends[ends[:, 0] < ends[:, 1]] @ [PROTEINS, 1])
    a, b = np.divmod(rng.permutation(codes)[:pairs], PROTEINS)
    score = np.tile(np.minimum(150 + rng.exponential(120, pairs), 999).astype(int), 2)
    rows = np.column_stack([np.concatenate([a, b]), np.concatenate([b, a]), score])
    with gzip.open(links, "wt", compresslevel=6) as out:
        print("protein1 protein2 combined_score", file=out)
        for block in np.array_split(rows[np.argsort(rows[:, 0], kind="stable")], 100):
            out.write("".join(f"{ids[x]} {ids[y]} {s}\n" for x, y, s in block.tolist()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
