"""`python -m benchmarks [TOPIC]...` prints every figure of these topics, or of all."""

import os
import platform
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row


def line(row: Row) -> str:
    bounds = [
        f"{sign} {bound:g}" for sign, bound in (("≥", row.at_least), ("≤", row.at_most)) if bound is not None
    ]
    low = row.at_least is not None and row.value < row.at_least
    high = row.at_most is not None and row.value > row.at_most
    verdict = "missed" if low or high else "met" if bounds else ""
    return f"| {row.work} | {row.value:.3g} {row.unit} | {', '.join(bounds)} | {verdict} | {row.detail} |"


def main() -> None:
    files = sorted(Path(__file__).parent.glob("*.py"))
    topics = [file.stem for file in files if "\ndef run(" in file.read_text(encoding="utf-8")]
    if unknown := set(sys.argv[1:]) - set(topics):
        sys.exit(f"There is no topic called {min(unknown)}. Use any of {', '.join(topics)}.")
    print(f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for topic in sys.argv[1:] or topics:
        print(f"\n| {topic} | Measured | Target | | Detail |\n|---|---|---|---|---|")
        for row in import_module(f"benchmarks.{topic}").run():
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
