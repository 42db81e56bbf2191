"""check_includes.py SOURCE_DIR: fails if an include runs the wrong way between two layers, or if
two folders include each other."""

import re
import sys
from pathlib import Path

# Each may include those before it.
LAYERS = ["protocol", "shm", "actors", "apps"]


def includes_between_folders(root: Path) -> dict[tuple[Path, Path], str]:
    """One example for each folder that includes another."""
    examples = {}
    for layer in LAYERS:
        for file in sorted((root / layer).rglob("*")):
            if file.suffix not in (".c", ".h", ".cpp", ".hpp"):
                continue
            name = file.relative_to(root)
            for header in re.findall(r'^\s*#\s*include "(.+?)"', file.read_text("utf-8"), re.M):
                beside = file.parent / header
                found = (beside if beside.exists() else root / header).resolve()
                if found.exists() and found.parent != file.parent:
                    examples[name.parent, found.parent.relative_to(root)] = (
                        f"{name} includes {header}")
    return examples


def faults(root: Path) -> list[str]:
    examples = includes_between_folders(root)
    found = [] if examples else [f"{root} has no includes"]
    for (folder, other), example in examples.items():
        if other.parts[0] not in LAYERS[:LAYERS.index(folder.parts[0]) + 1]:
            found.append(f"{example}, which is in no lower layer")
        elif (other, folder) in examples and folder < other:
            found.append(f"{example}, and {examples[other, folder]}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve())) or 0)
