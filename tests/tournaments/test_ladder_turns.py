"""Whose turn it is on the ladder. The blocks' results are made up here; tests/arena plays real ones."""

from collections import Counter

import pytest

from arena_engine.games import GAMES
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.matches import BlockResult, Effort
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.schedules.ladder import Ladder
from arena_tournaments.store import ladder, matches, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.workers.workers import Lane
from support.web import play_deals

LANES = list(Lane)
TWO_WORKERS = (LANES, 2, ())


def job_for(folder, *owners, kind=Kind.UPLOAD, enough=50):
    db = Database(folder, create=True)
    events = ladder.open_ladder(db, [GAMES["take-that"].setup(2)], [house_entrant("greedy")], TimeLimits())
    bots = [Entrant(f"{owner}/bot", kind, version=1, owner=owner) for owner in owners]
    ladder.set_pool(db, bots, house=False)
    return Job(Ladder(db, events, enough, TimeLimits(), lambda: [bot.name for bot in bots]))


def owners_in(block):
    return {entrant.owner for entrant in block.entrants.values()} - {None}


def finish(job, block, slow):
    """`slow`'s bot makes `slow`'s effort for each deal; the others take no time. Gives the block's seconds."""
    effort = {id: slow if entrant.owner == "slow" else Effort(0.001) for id, entrant in block.entrants.items()}
    seconds = len(block.deals) * sum(each.seconds for each in effort.values())
    start = max(each.longest_start for each in effort.values())
    effort = {id: Effort(each.seconds * len(block.deals), 1, each.longest_start) for id, each in effort.items()}
    result = BlockResult("here", effort=effort, play_seconds=seconds, start_seconds=start)
    job.played(block, result)
    job.keep(block, result)
    return seconds + start


@pytest.mark.parametrize("slow", [Effort(60), Effort(0.001, longest_start=25)], ids=["to move", "to start"])
def test_quick_bots_have_all_their_deals_while_a_slow_one_plays_a_few(tmp_path, slow):
    job, deals = job_for(tmp_path, "slow", "ada", "bo"), Counter()
    for _ in range(500):
        block = job.next_block(LANES, 1, ())
        finish(job, block, slow)
        deals.update(dict.fromkeys(owners_in(block), len(block.deals)))
        if min(deals["ada"], deals["bo"]) >= 50:
            break
    assert min(deals["ada"], deals["bo"]) >= 50
    assert 1 <= deals["slow"] <= 3


def test_a_slow_bot_holds_one_worker_at_a_time(tmp_path):
    job = job_for(tmp_path, "slow", enough=5)
    while "slow" not in owners_in(block := job.next_block(*TWO_WORKERS)):
        finish(job, block, Effort(60))
    finish(job, block, Effort(60))
    blocks = list(iter(lambda: job.next_block(LANES, 20, ()), None))
    assert sum("slow" in owners_in(block) for block in blocks) == 1


def test_a_lost_block_is_not_played_again_and_its_bot_gets_new_deals(tmp_path):
    job = job_for(tmp_path, "ada", enough=1)
    lost = job.next_block(*TWO_WORKERS)
    job.lost(lost, "the worker is gone")
    assert min(job.next_block(*TWO_WORKERS).deals).number > max(lost.deals).number


def test_a_dialled_in_bot_plays_while_every_worker_is_taken_and_an_upload_waits(tmp_path):
    side_lanes = [Lane.URGENT, Lane.REMOTE]
    assert job_for(tmp_path / "upload", "ada").next_block(side_lanes, 2, ()) is None
    job = job_for(tmp_path / "remote", "ada", kind=Kind.DIAL_IN)
    assert job.next_block(side_lanes, 2, ["ada/bot"]) is None
    assert job.lane_for(job.next_block(side_lanes, 2, ()).entrants) is Lane.REMOTE


def test_only_the_latest_deals_of_a_dialled_in_bot_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(ladder, "KEPT_REMOTE_DEALS", 5)
    job_for(tmp_path, "ada", kind=Kind.DIAL_IN)
    db = Database(tmp_path)
    stored = tournaments.find(db, "ladder")
    play_deals(db, stored, stored.events[0], [(1, 1)] * 3 + [(1, 2)] * 9)
    (event,) = tournaments.find(db, "ladder").events
    assert sorted({match.deal for match in matches.of_event(db, event)}) == [0, 1, 2, 7, 8, 9, 10, 11]
    assert (event.played, db.value("SELECT count(*) FROM replays")) == (8, 16)


@pytest.mark.parametrize(("kind", "plays"), [(Kind.UPLOAD, False), (Kind.DIAL_IN, True)])
def test_while_it_gives_way_to_trials_only_dialled_in_bots_play(tmp_path, kind, plays):
    job = job_for(tmp_path, "ada", kind=kind)
    job.schedule.gives_way = True
    assert bool(job.next_block(*TWO_WORKERS)) == plays
    job.schedule.gives_way = False
    assert job.next_block(*TWO_WORKERS)
