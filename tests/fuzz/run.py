#!/usr/bin/python3
"""Builds the fuzz targets with libFuzzer, ASan and UBSan, and runs each from a few seeds."""

import argparse
import gzip
import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def npy(kind: str, order: bool, size: int) -> bytes:
    header = f"{{'descr': '{kind}', 'fortran_order': {order}, 'shape': (2, 3), }}\n".encode()
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + bytes(6 * size)


def zipped(text: str) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("a.txt", text)
    return archive.getvalue()


SEEDS: dict[str, list[str | bytes]] = {
    "count_table": [
        "gene,a,b,c,d,e,f,g,h,i,j,k,l\nA,0,0,0,0,12,0,3.0,0,0,1,0,0\nB,1,2,3,0,0,0,0,0,0,0,0,7\n",
        '\ufeffTitle;;\r\n\r\n"a";"b"\r\n"A";1,5;NA\r\n"B";2;1.500\r\n',
        "# Program\nGeneid\tChr\tStrand\tLength\ta\tgene_name\nENSG00000000001.2\t1\t+\t9\t4\tA\n",
        "#1.3\n2\t2\t1\t1\nid\tDescription\ta\tb\nt\tna\tx\ty\nA\tz\t1\t2\n1-Mar\tz\t0\t3\n",
        "!Series\nID_REF a b\n__no_feature 1 2\nA 3 4\nA 5 6\n!end\n",
        "cell,gene1,gene2\nAAACCTGAGCGTAG-1,1,2\nAAACCTGAGCGTAC-1,0,1\n",
        "fov,cell_ID,A,NegPrb1\n1,0,9,0\n1,1,2,0\n2,1,3,1\n",
        "Cell_Index,A|NM_1.1|Reference_end,B|b|pAbO\n71,1,2\n9,0,4\n",
        "id,symbol,modality,a,b\n0,A,GEX,1,2\n1,None,ADT,0,1\n",
    ],
    "matrix_market": [
        "%%MatrixMarket matrix coordinate integer general\n%\n3 2 3\n3 1 5\n1 1 1e+02\n3 1 2\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n",
        "%%MatrixMarket matrix array real general\n2 2\n1.5\n0\n2\n3\n",
        "gene_id,gene_name,feature_type\nE1,A,GEX\nE2,None,ADT\n",
        "A\nB\nA-U\nB-U\nA-A\nB-A\n",
        '"","x"\n"1","A"\n"2","B"\n',
    ],
    "gene_sets": [
        "one\tFirst\tA\tB,1.0\tA\ntwo\t\tB\tC\n",
        "Gene\tPathway\nhsa:10\tpath:hsa00010\npath:hsa00020\thsa:11\n",
        "map00010\tGlycolysis - Homo sapiens (human)\nhsa:10\tCDS\t1\tNAT2, AAC2; enzyme\n",
    ],
    "network": [
        "gene_a\tgene_b\tcombined_score\nA\tB\t700\nB\tA\t800\nC\tC\t900\n",
        "protein1 protein2 fusion coexpression database combined_score\n9.P1 9.P2 0 45 134 173\n",
        "#string_protein_id\talias\tsource\n9.P1\tA\tEnsembl_HGNC_symbol\n9.P1\t7\tEnsembl_gene\n",
        "#Official Symbol Interactor A\tOfficial Symbol Interactor B\tEntrez Gene Interactor A\t"
        "Entrez Gene Interactor B\tOrganism Interactor A\tOrganism Interactor B\n"
        "A\t-\t1\t2\t9606\t9606\n",
        "\t".join([f"entrez gene/locuslink:{name}" for name in "12AB"] + ["-"] * 5)
        + "\ttaxid:9\ttaxid:9\n",
    ],
    "annotations": [
        'cell;label;age\nc1;"T ""x""\ncell";1,5\nc2;NA;2\n',
        "gene_id,symbol,entrez\nENSG00000000001,A,7\nENSG00000000002,'=B,NA\n",
        "x\n1\n&amp;&#946;\n",
        "fov,cell_ID,area\n1,1,5\n2,1,6\n",
        "PIP1;2\nADE5,7\n",
        "-12.0625",
    ],
    "binary": [
        npy("<f4", True, 4),
        npy("<i8", False, 8),
        gzip.compress(npy("<f8", False, 8)) + gzip.compress(b"more"),
        zipped("a\tb\n" * 20),
        b"\x02abc\xe0\x05\x02\x20\x00",
    ],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=[*SEEDS], help=", ".join(SEEDS))
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "fuzz")
    parser.add_argument("--compiler", default="clang++-19")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    options = [f"-DCMAKE_CXX_COMPILER={arguments.compiler}", "-DSCENA_BUILD_FUZZER=ON"]
    subprocess.run(["cmake", "-S", ROOT, "-B", folder, *options], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "scena_fuzzer"], check=True)
    for target in arguments.targets:
        corpus = folder / target
        corpus.mkdir(exist_ok=True)
        for number, seed in enumerate(SEEDS[target]):
            (corpus / f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
        limits = [f"-max_total_time={arguments.seconds}", "-max_len=2048", "-timeout=20"]
        command = [folder / "tests" / "scena_fuzzer", corpus, *limits]
        if subprocess.run(
            command, cwd=folder, env={**os.environ, "SCENA_FUZZ_TARGET": target}
        ).returncode:
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
