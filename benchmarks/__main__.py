"""Run benchmarks by name, or all of them."""

import argparse
import importlib
import os
import platform
from pathlib import Path

TOPICS = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef run(" in path.read_text()
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(TOPICS):
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")
    # These pin OpenBLAS to an older kernel, which would slow the peers. NumPy is not yet loaded.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for topic in arguments.topics or TOPICS:
        print(f"\n## {topic}", flush=True)
        importlib.import_module(f"benchmarks.{topic}").run(arguments.data)


if __name__ == "__main__":
    main()
