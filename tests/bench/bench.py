"""Measures Ringtail beside LTTng and babeltrace2: bench.py BUILD_DIRECTORY [ROW...].

Each file named *_rows.py beside this one registers its rows with `registry.row`. The output is
Markdown, for docs/performance.md.
"""

import importlib
import sys
from pathlib import Path

from registry import ROWS
from setting import set_up
from tracers import SOURCES


def main() -> int:
    for module in sorted(SOURCES.glob("*_rows.py")):
        importlib.import_module(module.stem)
    names = sys.argv[2:] or list(ROWS)
    if len(sys.argv) < 2 or not set(names) <= set(ROWS):
        print(f"usage: bench.py BUILD_DIRECTORY [ROW...]; the rows are {', '.join(ROWS)}",
              file=sys.stderr)
        return 2
    with set_up(Path(sys.argv[1]).resolve()) as setting:
        for name in names:
            ROWS[name](setting)
    return 0


if __name__ == "__main__":
    sys.exit(main())
