"""Turns the ```cpp blocks of the README and the manual into one source file.

A block may be a fragment. Its #include lines go to the top of the file. Its definitions (types,
templates and functions, `main` too) go into a namespace. Its statements go into a function, each
block in a scope inside that of the page's previous block, so that it can use the earlier blocks'
variables or declare them anew. `counts`, `context` and `fit` are declared for every page.
"""

import re
from collections.abc import Iterator
from pathlib import Path

PREAMBLE = """#include <iostream>
#include <scena/scena.hpp>
extern const scena::Counts counts;
extern const scena::Context context;
extern const scena::Fit fit;
"""
DEFINITION = re.compile(
    r"(struct|class|template|namespace|concept|inline)\b"
    r"|(?!(for|if|while|switch|try)\b)[\w:<>&*, \[\]]+ [&*]?\w+\([^;]*?\)( const)? \{"
)


def top_level_parts(code: str, first_line: int) -> Iterator[tuple[int, str]]:
    """Each statement or definition, without comments, and the line on which it starts."""
    part, start = "", first_line
    for number, line in enumerate(code.splitlines(), first_line):
        start = start if part.strip() else number
        part = (part if part.strip() else "") + re.sub(r"(^|\s)//.*", "", line) + "\n"
        balanced = all(part.count(a) == part.count(b) for a, b in zip("{(", "})"))
        if part.startswith("#") or (balanced and part.rstrip().endswith((";", "}"))):
            yield start, part
            part = ""
    if part.strip():
        yield start, part


def wrap_samples(pages: list[Path]) -> str:
    includes, wrapped = [PREAMBLE], []
    for page_number, page in enumerate(pages):
        text = page.read_text()
        definitions, statements = "", ""
        blocks = list(re.finditer(r"^```cpp\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
        for block_number, block in enumerate(blocks):
            statements += "{\n"
            for line, part in top_level_parts(block[1], text.count("\n", 0, block.start(1)) + 1):
                located = f'#line {line} "{page}"\n{part}'
                if part.startswith("#include <"):
                    includes.append(located)
                elif DEFINITION.match(part):
                    definitions += located.replace("int main(", f"int main{block_number}(")
                elif not part.startswith("#"):
                    statements += located
        body = statements + "}" * len(blocks)
        wrapped.append(f"namespace page{page_number} {{\n{definitions}void run() {{\n{body}}}}}\n")
    return "".join(includes + wrapped)
