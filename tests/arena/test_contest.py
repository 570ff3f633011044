"""The contest's rules, called directly: no server, and no transport."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.contest import accounts, bots, entries, versions
from arena.contest.context import Contest
from arena.contest.refusals import Forbidden, NotFound, NotNow, NotSignedIn, OverLimit
from arena.contest.rights import LOCAL_USER, Caller
from arena.contest.uploads import Uploads
from arena.server.dialled_in import DialledInBots
from arena_engine.errors import ArenaError
from arena_engine.games import find_game
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.store import ladder
from arena_tournaments.store.database import Database
from support.server import FIRST_MOVE, zipped


@pytest.fixture
def db(tmp_path):
    return Database(tmp_path / "data", create=True)


@pytest.fixture
def uploads(db):
    setups = [find_game("take-that").setup(3)]
    ladder.open_ladder(db, setups, [], TimeLimits())
    contest = Contest(db, setups, TimeLimits(), lambda spec: None, False, None, DialledInBots(), lambda: None)
    return Uploads(contest, per_hour=4)


@pytest.fixture
def ada(db):
    return Caller.with_token(db, accounts.add(db, "ada"))


def upload(uploads, caller, name, edition=1):
    async def chunks():
        yield zipped({"bot.py": f"{FIRST_MOVE}# {edition}"})

    return asyncio.run(uploads.receive(caller, name, chunks()))


def enter(db, uploads, caller, name, edition=1):
    versions.end_trial(db, upload(uploads, caller, name, edition), [], "", f"{name}, edition {edition}")


def test_the_contest_loads_no_transport():
    code = """
import importlib, pkgutil, sys, arena.contest
for module in pkgutil.iter_modules(arena.contest.__path__, "arena.contest."):
    importlib.import_module(module.name)
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "arena.contest.uploads" in loaded
    assert not loaded & {"grpc", "google.protobuf", "starlette", "typer"}


def test_the_contest_itself_checks_rights_and_the_deadline(db, uploads, ada):
    enter(db, uploads, ada, "fox")
    with pytest.raises(NotSignedIn):
        upload(uploads, Caller(None), "ada/fox")
    with pytest.raises(Forbidden):
        bots.archive(db, Caller.with_token(db, accounts.add(db, "bo")), "ada/fox v1")
    with pytest.raises(Forbidden):
        entries.set_deadline(db, ada, 0)
    entries.set_deadline(db, LOCAL_USER, 0)
    with pytest.raises(NotNow, match="Submissions closed"):
        upload(uploads, ada, "fox", 2)
    assert upload(uploads, LOCAL_USER, "ada/fox", 2).label == "ada/fox v2"


def test_uploads_from_several_event_loops_share_one_allowance(uploads, ada):
    with ThreadPoolExecutor(2) as fronts:
        stored = fronts.map(lambda edition: upload(uploads, ada, "fox", edition).number, range(4))
        assert sorted(stored) == [1, 2, 3, 4]
    with pytest.raises(OverLimit, match="4 uploads an hour"):
        upload(uploads, ada, "fox")


def test_a_version_is_named_as_it_is_shown_or_with_an_at(db, uploads, ada):
    for edition in (1, 2):
        enter(db, uploads, ada, "fox", edition)
    for name in ("ada/fox v1", "fox v1", "ada/fox@v1", "ada/fox@1"):
        assert bots.log(db, ada, name, None) == "fox, edition 1"
    assert entries.choose(db, ada, "fox v1").number == 1
    with pytest.raises(NotFound, match="versions 1 to 2, not 3"):
        bots.log(db, ada, "fox v3", None)


def test_a_bot_whose_name_ends_like_a_version_keeps_that_name(db, uploads, ada):
    enter(db, uploads, ada, "fox")
    enter(db, uploads, ada, "fox v1")
    for name in ("fox v1", "ada/fox v1@1", "fox v1 v1"):
        assert bots.log(db, ada, name, None) == "fox v1, edition 1"
    assert bots.log(db, ada, "fox@1", None) == "fox, edition 1"


def test_a_revoked_account_in_another_case_is_pointed_to_its_spelling(db):
    accounts.add(db, "green")
    with pytest.raises(ArenaError, match="`arena token revoke` it"):
        accounts.add(db, "Green")
    accounts.revoke(db, "green")
    with pytest.raises(ArenaError, match=r'"green" already\. Its token is revoked\. .* that very spelling'):
        accounts.add(db, "Green")
    assert accounts.holder_of(db, accounts.add(db, "green")).name == "green"
