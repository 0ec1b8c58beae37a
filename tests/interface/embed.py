# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints each file as a C array of its lines, without the comments. a.txt becomes a_lines."""

import json
import pathlib
import sys

print('#include "tests/interface/interface.h"')
for path in map(pathlib.Path, sys.argv[1:]):
    print(f"const Line {path.stem}_lines[] = {{")
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.strip() and not line.startswith("#"):
            print(f'  {{ "{path.name}:{number}", {json.dumps(line.strip())} }},')
    print("  { NULL },\n};")
