"""Turns the C++ blocks of a Markdown page into a test: extract.py PAGE OUTPUT.

Each block is a scope inside the one before, so it sees earlier names and may shadow them. Its #include lines, and its
paragraphs that hold a WEFT_STRUCT, go outside the test. A block with a main function runs by itself. Lines between
`<!-- cpp` and `-->` are a block that readers do not see.
"""

import re
import sys
from pathlib import Path

page, output = map(Path, sys.argv[1:])
text = page.read_text()
includes, outside, inside, scopes = [], [], [], 0


def cited(offset, code):
    """The code, such that the compiler's messages point into the page."""
    line = text.count("\n", 0, offset) + 1
    includes.extend(re.findall(r"^#include .*", code, re.M))
    return f'#line {line} "{page}"\n' + re.sub(r"^#include .*", "", code, flags=re.M)


for block in re.finditer(r"^(?:```cpp|<!-- cpp)\n(.*?)^(?:```|-->)$", text, re.M | re.S):
    if "int main()" in block[1]:
        name = f"program_{block.start()}"
        outside.append(cited(block.start(1), block[1].replace("int main()", f"void {name}()")))
        inside.append(f"{name}();")
        continue
    scopes += 1
    inside.append("{")
    for paragraph in re.finditer(r"(?:.+\n)+", block[1]):
        is_declaration = "WEFT_STRUCT(" in paragraph[0]
        (outside if is_declaration else inside).append(cited(block.start(1) + paragraph.start(), paragraph[0]))

test = [f"TEST_F(Docs, {page.stem}) {{", *inside, "}" * scopes, "}"] if inside else []
output.write_text("\n".join(['#include "docs/page.hpp"', *includes, "namespace {", *outside, *test, "}", ""]))
