"""The rules of include/scena/."""

import re
import unittest

from support import ROOT

LIBRARY = ROOT / "include" / "scena"
ROWS = [
    {"core"},
    {"linalg", "data"},
    {"kernels", "io", "simulate"},
    {"model"},
    {"imputers", "projections", "priors", "stackers"},
    {"estimators"},
    {"pipeline", "analysis"},
    {"evaluate", "compare"},
    {"report"},
    {"workflow"},
    {"scena.hpp"},
]
HEADERS = {str(path.relative_to(LIBRARY)): path.read_text() for path in LIBRARY.rglob("*.?pp")}


def list_includes(header):
    return re.findall(r'#include ["<]scena/(.+)[">]', HEADERS[header])


def get_directory(header):
    return header.split("/")[0]


class Layout(unittest.TestCase):
    def test_a_directory_includes_only_earlier_rows(self):
        row = {name: index for index, names in enumerate(ROWS) for name in names}
        upward = [
            f"{header} includes {other}"
            for header in HEADERS
            for other in list_includes(header)
            if get_directory(other) != get_directory(header)
            and row[get_directory(other)] >= row[get_directory(header)]
        ]
        self.assertEqual(upward, [])

    def test_the_umbrella_reaches_every_header_but_those_for_mpi_and_the_workflows(self):
        reached, pending = set(), ["scena.hpp"]
        while pending:
            reached.add(header := pending.pop())
            pending += set(list_includes(header)) - reached
        optional = {header for header, text in HEADERS.items() if "<mpi.h>" in text}
        optional |= {header for header in HEADERS if get_directory(header) == "workflow"}
        self.assertEqual(set(HEADERS) - reached, optional)
