"""The second promise: what was stored with a release opens whole. And its files, bots and scripts still work."""

import gzip
import json
import re
import sys
import zipfile

import pytest

from support import ROOT, refusal
from support.kept import RELEASES, TOURNAMENTS, Release, answer_facts, json_lines
from support.surface import breaks, read_facts
from support.team_pages import signed_in

pytestmark = pytest.mark.parametrize("kept", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def release(kept, tmp_path):
    return Release(kept, tmp_path)


def only(keys, items):
    return [{key: item[key] for key in keys} for item in items]


def lost(before, records):
    """The matches whose records are missing or changed. A record may have gained keys."""
    now = {record["match"]: record for record in records}
    return [old["match"] for old in before if not old.items() <= now.get(old["match"], {}).items()]


def assert_same_tables(tables, before):
    assert only(("game", "players", "options"), tables) == only(("game", "players", "options"), before)
    for table, old in zip(tables, before, strict=True):
        counts = ("bot", "version", "matches", "faults", "fault_kinds", "first_fault")
        assert only(counts, table["rows"]) == only(counts, old["rows"])
        assert [row["elo"] for row in table["rows"]] == pytest.approx([row["elo"] for row in old["rows"]], abs=0.5)


def schedule(records):
    """What does not depend on the bots' choices."""
    return [(each["game"], each["match"], each["deal"], each["bots"], each["shuffles"][0]) for each in records]


@pytest.mark.parametrize("name", TOURNAMENTS)
def test_a_stored_tournament_has_the_same_records_and_tables(release, name):
    records, before = release.records(name), release.seen["records"][name]
    assert len(records) == len(before) > 0
    assert lost(before, records) == []
    assert_same_tables(json.loads(release.arena("ratings", name, "--json"))["tables"], release.seen["tables"][name])


def test_a_bots_stored_output_is_still_there(release):
    assert "ValueError: dropped the cards" in release.arena("logs", "clumsy", "--tournament", "cup")


def test_an_interrupted_tournament_resumes_with_the_deals_it_would_have_had(release):
    stored, whole = release.seen["records"]["half"], release.seen["resumed"]
    assert 0 < len(stored) < len(whole)
    release.arena("resume", "half", "--workers", 0)
    records = release.records("half")
    assert schedule(records) == schedule(whole)
    assert lost(stored, records) == []


def test_a_finished_tournament_is_extended_with_new_cards_and_keeps_its_own(release):
    release.arena("resume", "half", "--workers", 0)
    before = release.records("half")
    release.arena("extend", "half", "--bot", "greedy:blunders=0.5", "--workers", 0)
    records = release.records("half")
    assert lost(before, records) == []
    new = [record for record in records if record["deal"] not in {old["deal"] for old in before}]
    assert len(new) == len(records) - len(before) > 0
    # `dealt` may add a run-off, which leaves out the bot that nearly always loses.
    others = [record for record in new if "greedy:blunders=0.5" not in record["bots"]]
    assert len(others) < len(new)
    assert all(record["game"] == "dealt" and "random" not in record["bots"] for record in others)


def test_its_records_replay_to_the_same_results(release):
    records = [*release.seen["records"]["cup"], *release.seen["resumed"]]
    (release.folder / "all.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    replayed = json_lines(release.arena("replay", "all.jsonl", "--json"))
    assert only(("scores", "ranks"), replayed) == only(("scores", "ranks"), records)


def test_its_results_file_gives_the_same_ratings(release):
    assert_same_tables(json.loads(release.arena("rate", "results.csv", "--json"))["tables"], release.seen["rated"])


def test_its_tournament_file_and_bots_play_the_same_deals_with_no_new_fault(release):
    def faults(records):
        return {(each["bots"][fault["seat"]], fault["kind"]) for each in records for fault in each["faults"]}

    release.arena("run", "cup.toml", "--data", "new")
    records, before = release.records("cup", "--data", "new"), release.seen["records"]["cup"]
    assert schedule(records) == schedule(before)
    assert faults(records) == faults(before) == {("clumsy", "error"), ("clumsy", "illegal")}


def test_a_server_carries_on_with_its_account_its_upload_and_its_ladder(release):
    before = release.seen["records"]["ladder"]
    (row,) = (row for row in release.seen["tables"]["ladder"][0]["rows"] if row["bot"] == "ada/fox")
    with release.server(ladder_deals=row["deals"] + 1) as server:
        server.tokens["ada"] = release.seen["token"]
        server.arena("ada", "bots", "download", "fox@1", "fox.zip")
        assert server.wait_for_deals("ada/fox v1", row["deals"] + 1).faults == 0
        records = server.records()
        team = " ".join(re.sub("<.*?>", "", signed_in(server, "ada").get("/team").text).split())
        assert "The final would take fox v1" in team and "Signed in as ada" in team
        terms = ("--game", before[0]["game"], "--against", "random", "--score", "1%", "--due", "now", "--deals", 2)
        server.arena("root", "milestone", "add", "first", *terms)
        (grade,) = json.loads(server.arena("root", "grades", "first", "--json").stdout)["grades"]
        assert (grade["id"], grade["bot"]) == ("ada", "ada/fox v1") and grade["score"] is not None
    assert zipfile.ZipFile(release.folder / "fox.zip").read("bot.py") == (release.folder / "fox/bot.py").read_bytes()
    assert lost(before, records) == []
    assert len({record["match"] for record in records}) == len(records) > len(before)


def test_json_keys_csv_columns_and_routes_remain(release):
    with release.server(ladder_deals=0) as server:
        assert breaks(read_facts(release.kept / "answers.txt.gz"), answer_facts(release, server)) == []


def test_a_file_of_a_later_format_is_refused(release):
    for file in ("cup.toml", "fox/bot.toml"):
        path = release.folder / file
        path.write_text(path.read_text().replace("format = 1", "format = 999"))
    (release.folder / "later.json").write_text(json.dumps({**release.seen["resumed"][0], "format": 999}))
    for command in (("run", "cup.toml"), ("check", "fox"), ("replay", "later.json")):
        assert re.search(r"format (is above|999)", refusal(*command, cwd=release.folder))


def test_it_names_no_folder_of_the_machine_that_wrote_it(kept):
    for path in filter(lambda path: path.is_file() and path.suffix != ".pyc", kept.rglob("*")):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for place in (f"{ROOT}/", f"{sys.prefix}/", "/tmp/", "/home/", "/root/", "/Users/"):
            assert place.encode() not in content, path
