import json

from support import arena


def test_every_benchmark_runs_at_a_small_size_and_loses_nothing(tmp_path):
    report = json.loads(arena("bench", "--scale", "--size", 0.005, "--json", cwd=tmp_path).stdout)
    assert len(report["rows"]) == 9
    assert all(
        row["ours"] > 0 and row["theirs"] > 0 and row["ratio"] == row["ours"] / row["theirs"] for row in report["rows"]
    )
    measured = {bound["what"].rpartition(": ")[2]: bound["value"] for bound in report["scale"]}
    assert measured.pop("lost or faulted") == 0
    assert all(value > 0 for value in measured.values())
