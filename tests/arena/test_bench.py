import json
import math
import shutil

import pytest

from arena_engine.games import GAMES
from support import arena


@pytest.mark.slow
def test_each_row_is_measured_beside_its_peer(tmp_path):
    rows = json.loads(arena("bench", "--size", 0.002, "--json", cwd=tmp_path).stdout)["rows"]
    assert len({row["work"] for row in rows}) == len(rows) == 11 + bool(shutil.which("go"))
    assert all(0 < row[side] < math.inf for row in rows for side in ("ours", "theirs"))

    by_game = [row for row in rows if row["by_game"]]
    assert len(by_game) == 6
    for row in by_game:
        rates = row["by_game"]
        assert list(rates) == list(GAMES)
        assert math.isclose(row["ours"] ** len(rates), math.prod(rates.values())), "the rate is their geometric mean"
    assert not any(row["holds"] for row in rows if row["ours"] < row["must"] * row["theirs"])


@pytest.mark.release
def test_every_benchmark_at_scale_runs_at_a_small_size_and_loses_nothing(tmp_path):
    bounds = json.loads(arena("bench", "--scale", "--size", 0.005, "--json", cwd=tmp_path, timeout=900).stdout)["scale"]
    assert len({bound["what"] for bound in bounds}) == len(bounds) == 28
    measured = {bound["what"]: bound["value"] for bound in bounds}
    failures = [what for what in measured if what.endswith(("lost or faulted", "lost", "by their arrival"))]
    assert [measured.pop(what) for what in failures] == [0, 0, 0]
    assert all(0 < value < math.inf for value in measured.values())
    # A size in bytes, unlike a speed, is the same on a busy machine. A stored match has at least its shuffles.
    assert 50 < measured["A stored match, with its replay"] < 1000
