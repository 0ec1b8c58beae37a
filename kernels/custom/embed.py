#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""embed.py ROOT FILE...: prints the C that defines cuf_custom_sources."""

import sys
from pathlib import Path


def main() -> None:
    root, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    print('#include "kernels/custom/custom.h"\nconst CufSourceFile cuf_custom_sources[] = {')
    for file in files:
        text = "".join(f"\\{byte:03o}" for byte in file.read_bytes())
        print(f'  {{ "{file.relative_to(root)}", "{text}" }},')
    print("  { NULL }\n};")


if __name__ == "__main__":
    main()
