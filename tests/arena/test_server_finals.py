"""A server's finals: a race and a knockout, and deals that anyone can check."""

import copy
import hashlib
import json
import urllib.request

import pytest

from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.readers.verification import NotVerified, Verification
from arena_tournaments.store import final_secrets
from arena_tournaments.store.backup import back_up
from arena_tournaments.store.database import Database
from support import arena, eventually
from support.server import SMALL, Server

pytestmark = pytest.mark.slow

# A server's deals cannot be seeded, so greedy's rivals are hopeless on any.
TAKES_EVERY_ROW = "from arena_bots import run\nrun(lambda turn: turn.legal[-1])\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("finals"), *SMALL, "--workers", 0, "--no-sandbox") as server:
        for team in ("red", "green", "blue", "gold"):
            server.submit(team, "fox", f"# {team}\n{TAKES_EVERY_ROW}")
        server.first_commitment = commitment(server)
        flags = ("--schedule", "race", "--matches", 90, "--exclude", "gold", "--bot", "greedy")
        server.race = json.loads(server.arena("root", "run", "--entrants", *flags, "--json").stdout)
        server.export = server.records("final", reader=None)
        yield server


def commitment(server):
    with server.client() as client:
        return client.info().commitment


def written(folder, records):
    (folder / "final.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder / "final.jsonl"


def test_a_finals_deals_come_from_the_secret_that_was_committed_to_and_from_the_entries(server, tmp_path):
    (table,) = server.race["tables"]
    assert (table["rows"][0]["bot"], len(table["rows"])) == ("greedy", 4)
    assert table["rows"][0]["sure"] > 0.5
    (secret,) = server.export[0]["proof"]["secrets"]
    assert hashlib.sha256(bytes.fromhex(secret["secret"])).hexdigest() == server.first_commitment != commitment(server)
    assert secret["digests"] == sorted(each.digest for name, each in server.versions().items() if "gold" not in name)
    file = written(tmp_path, server.export)
    assert arena("verify", file, "--commitment", server.first_commitment).stdout.startswith("Verified: ")
    done = arena("verify", file, "--commitment", commitment(server), "--json", check=False)
    assert (done.returncode, json.loads(done.stdout)["verified"]) == (1, False)
    assert Verification(written(tmp_path, server.export[::-1])).matches == table["matches"]
    with urllib.request.urlopen(server.pages) as page:
        assert commitment(server) in page.read().decode()


def swap_the_cards_of_two_deals(records):
    for one, other in zip(records[3:6], records[6:9], strict=True):
        for key in ("shuffles", "moves", "scores", "ranks"):
            one[key], other[key] = other[key], one[key]


def add_a_deal_under_a_new_number(records):
    records += [{**record, "draw": {**record["draw"], "number": 999}} for record in records[3:6]]


def reseat_a_deal(records):
    for record in records[3:6]:
        record["bots"].reverse()
        record["versions"].reverse()


def drop_an_entrys_digest(records):
    records[0]["proof"]["secrets"][0]["digests"].pop()


@pytest.mark.parametrize(
    ("tamper", "words"),
    [
        (swap_the_cards_of_two_deals, "not the cards that the key gives deal 1"),
        (lambda records: records.__delitem__(slice(3, 6)), "Deal 1 of take-that lacks 3 matches"),
        (lambda records: records.__delitem__(slice(-3, None)), "lacks 3 matches"),
        (lambda records: records.__delitem__(slice(0, 3)), "holds no proof"),
        (lambda records: records.pop(4), "lacks 1 match"),
        (lambda records: records.extend(records[3:6]), "in the file twice"),
        (add_a_deal_under_a_new_number, "ids do not come from the key"),
        (lambda records: records[0]["proof"]["games"][0].update(deals=[[0, 2]]), "Deal 2 of take-that is not one"),
        (reseat_a_deal, "do not sit as the key seats them"),
        (lambda records: records[5]["ranks"].append(1), "The record says ranks"),
        (lambda records: records[0]["proof"]["secrets"][0].update(secret="0" * 64), "not the one behind"),
        (drop_an_entrys_digest, "not made from the digests"),
        (lambda records: records[0].update(proof=7), "proof is missing or damaged"),
    ],
)
def test_an_export_that_was_tampered_with_fails(server, tmp_path, tamper, words):
    tamper(records := copy.deepcopy(server.export))
    with pytest.raises(NotVerified, match=words):
        Verification(written(tmp_path, records))


def test_an_extension_is_dealt_from_a_new_secret(server, tmp_path):
    first = commitment(server)
    server.arena("root", "run", "--entrants", "--name", "small", "--exclude", "gold", "--deals", 2)
    second = commitment(server)
    server.arena("root", "extend", "small", "--deals", 3, "--bot", "gold/fox")
    file = written(tmp_path, server.records("small"))
    assert Verification(file, [first, second]).deals == 4 * 3
    with pytest.raises(NotVerified, match=second):
        Verification(file, [first])
    (pooled,) = json.loads(server.arena("red", "ratings", "small", "final", "--json").stdout)["tables"]
    assert pooled["matches"] == 36 + len(server.export)
    assert "needs a token" in server.arena(None, "ratings", "small", "final", check=False).stderr


def test_no_secret_is_revealed_while_it_could_still_deal(server, tmp_path):
    with server.client("root") as client:
        request = pb.StartTournamentRequest(name="long", entrants=True, budget=600)
        client.stub.StartTournament(request, metadata=client.metadata)
        running = eventually(lambda: server.records("long"))
        client.stub.CancelTournament(pb.CancelTournamentRequest(name="long"), metadata=client.metadata)
    assert not any("proof" in record for record in running + server.records("long"))
    back_up(server.db, tmp_path / "copy")
    assert final_secrets.next_commitment(Database(tmp_path / "copy")) == ""


def test_a_knockout_is_planned_and_seeded_by_the_ladder_and_has_a_bracket_page(server, tmp_path):
    server.wait_for_deals("gold/fox v1", 1)
    flags = ("--entrants", "--name", "show", "--schedule", "knockout", "--seeded-by", "ladder", "--deals", 2, "--json")
    before = commitment(server)
    plan = json.loads(server.arena("root", "run", *flags, "--plan").stdout)
    assert (plan["matches"], commitment(server)) == (12, before)
    assert 0 < plan["seconds"] < plan["seconds_at_most"]
    first, final = json.loads(server.arena("root", "run", *flags).stdout)["bracket"]
    assert ([bot["seed"] for bot in first["byes"]], final["name"]) == ([1], "Final")
    assert Verification(written(tmp_path, server.records("show")), [before]).deals >= 4
    with urllib.request.urlopen(f"{server.pages}/api/tournaments") as answer:
        id = json.load(answer)["tournaments"][0]["id"]
    with urllib.request.urlopen(f"{server.pages}/tournaments/{id}/bracket") as page:
        assert f"{final['heats'][0]['bots'][0]['bot']}</bdi> wins" in page.read().decode()
