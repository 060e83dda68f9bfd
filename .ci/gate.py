"""Fails on a wrong board, a false claim of success, or too few finished boards: gate.py RESULTS.csv FINISHED.json"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path

FINISHED = ("finished", "spotless")
# The referee files each board of `quick` under the set that it was drawn from.
QUICK_SETS = ("hobby", "modern", "dac2020")


def complaints(rows: list[dict[str, str]], least: dict[str, int]) -> Iterator[str]:
    for row in rows:
        name = f"{row['set']}/{row['board']}"
        if row["verdict"] in ("broken", "failed"):
            yield f"{name} is {row['verdict']}"
        elif row["verdict"] == "open" and row["exit"] == "0":
            yield f"{name} exits 0, and KiCad finds it open"
    for group, floor in least.items():
        sets = QUICK_SETS if group == "quick" else (group,)
        finished = sum(row["set"] in sets and row["verdict"] in FINISHED for row in rows)
        print(f"{group}: {finished} finished, of at least {floor}")
        if finished < floor:
            yield f"{group} fell to {finished} finished boards from {floor}"


def main(results: str, finished: str) -> None:
    with open(results, newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    found = list(complaints(rows, json.loads(Path(finished).read_text(encoding="utf-8"))))
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
