"""Routes generated boards, and compares copperwave's verdict on each with KiCad's. See docs/differential-test.md."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# For the module `dialects`, which the two generators share.
sys.path.append(str(ROOT / "fixtures/generator"))

from board import generate
from verdict import Kicad, KicadFailed, Verdict, compare

ROUTING_SECONDS = 20
# Caution may cost an exit code now and then, but never this often.
MOST_FALSE_ALARMS = 0.01


def seeds(text: str) -> list[int]:
    """Reads `7`, `0-99` or `3,5,10-19`."""
    spans = [[int(end) for end in span.split("-")] for span in text.split(",")]
    return [seed for span in spans for seed in range(span[0], span[-1] + 1)]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument("--seeds", type=seeds, default="0-35", help="such as 7, 0-999 or 3,5,10-19 (default: 0-35)")
    parser.add_argument("--copperwave", type=Path, default=ROOT / "target/release/copperwave", help="the program to test")
    parser.add_argument(
        "--kicad-cli",
        type=shlex.split,
        default=os.environ.get("KICAD_CLI", "kicad-cli"),
        help="the command that runs kicad-cli 10, perhaps through a wrapper (default: $KICAD_CLI, else kicad-cli)",
    )
    parser.add_argument("--out", type=Path, default=ROOT / "target/differential", help="for boards and cached answers")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="boards at a time")
    return parser.parse_args()


def try_seed(options: argparse.Namespace, kicad: Kicad, seed: int) -> tuple[Verdict, list[str]]:
    folder = options.out / str(seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    given, routed = folder / "given.kicad_pcb", folder / "routed.kicad_pcb"
    for suffix, text in generate(seed).items():
        given.with_suffix(suffix).write_text(text, encoding="utf-8")
    command = [options.copperwave, "route", given, "-o", routed, "--time-limit", str(ROUTING_SECONDS)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    said = run.stdout + run.stderr
    (folder / "log.txt").write_text(said, encoding="utf-8")
    if run.returncode not in (0, 1):
        return Verdict.FAILED, said.splitlines()
    try:
        verdict, reasons = compare(kicad, given, routed, finished=run.returncode == 0)
    except KicadFailed as failure:
        return Verdict.FAILED, [str(failure)]
    return verdict, said.splitlines() if verdict is Verdict.FALSE_ALARM else reasons


def main() -> int:
    options = arguments()
    if not options.copperwave.is_file():
        sys.exit(f"differential: there is no {options.copperwave}; build it, or name another with --copperwave")
    try:
        kicad = Kicad(options.kicad_cli, options.out / "answers")
    except KicadFailed as failure:
        sys.exit(f"differential: {failure}; put KiCad 10's kicad-cli on PATH, or name it with --kicad-cli or KICAD_CLI")
    counts: Counter[Verdict] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for seed, (verdict, reasons) in zip(options.seeds, pool.map(partial(try_seed, options, kicad), options.seeds)):
            counts[verdict] += 1
            if verdict not in (Verdict.FINISHED, Verdict.UNFINISHED):
                print(f"seed {seed}: {verdict.value}", *reasons[:6], sep="\n    ", flush=True)
    print(f"{len(options.seeds)} boards in {options.out}, judged by KiCad {kicad.version}")
    for verdict in Verdict:
        print(f"{counts[verdict]:6} {verdict.value}")
    too_cautious = counts[Verdict.FALSE_ALARM] >= MOST_FALSE_ALARMS * len(options.seeds)
    return int(counts[Verdict.WRONG] + counts[Verdict.FAILED] > 0 or too_cautious)


if __name__ == "__main__":
    sys.exit(main())
