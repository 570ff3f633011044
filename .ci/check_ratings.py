"""Checks `arena rate` against real results that outside tools have rated.

Usage: check_ratings.py FOLDER

Each NAME.csv in the folder must rate to finite numbers. Where NAME.expected.json lies beside it, the ratings
must agree with that file's `elo`, `error`, `elo_without_prior` and `classic`. Those tools measure from the mean of
all bots, so `--from-all` is given.
"""

import functools
import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

TOLERANCE = 0.01
# For each key of an expected file: the flags that produce it, and the key of our rows to compare.
CHECKS = {
    "elo": ((), "elo"),
    "error": ((), "error"),
    "elo_without_prior": (("--prior", "1e6"), "elo"),
    "classic": (("--method", "classic"), "elo"),
}


class CheckFailed(Exception):
    pass


@functools.cache
def rate(results: Path, *flags: str) -> list[dict[str, Any]]:
    command = [sys.executable, "-m", "arena", "rate", str(results), "--json", "--from-all", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise CheckFailed(done.stderr.strip())
    return [row for table in json.loads(done.stdout)["tables"] for row in table["rows"]]


def check_finite(results: Path) -> str:
    rows = rate(results)
    if not rows or not all(math.isfinite(row["elo"]) and 0 < (row["error"] or 0) < math.inf for row in rows):
        raise CheckFailed("a rating or an error is missing or not finite")
    return f"{len(rows)} bots"


def check_expected(results: Path, key: str) -> str:
    expected = json.loads(results.with_suffix(".expected.json").read_text(encoding="utf-8"))[key]
    flags, column = CHECKS[key]
    found = {row["bot"]: row[column] for row in rate(results, *flags)}
    if found.keys() != expected.keys():
        raise CheckFailed(f"the bots differ: {sorted(found.keys() ^ expected.keys())}")
    gaps = {bot: abs(found[bot] - value) for bot, value in expected.items()}
    for bot, gap in gaps.items():
        if not gap <= TOLERANCE:
            raise CheckFailed(f"{bot} has {found[bot]}, not {expected[bot]}")
    return f"within {max(gaps.values()):.3f} Elo"


def main(folder: Path) -> int:
    checks = {f"{path.name} finite": functools.partial(check_finite, path) for path in sorted(folder.glob("*.csv"))}
    for path in sorted(folder.glob("*.expected.json")):
        results = folder / path.name.replace(".expected.json", ".csv")
        checks |= {f"{results.name} {key}": functools.partial(check_expected, results, key) for key in CHECKS}
    if not checks:
        sys.exit(f"{folder} holds no results to check.")
    failed = 0
    for name, check in checks.items():
        try:
            print(f"ok      {name}: {check()}")
        except CheckFailed as failure:
            print(f"FAILED  {name}: {failure}")
            failed += 1
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
