"""Whose turn it is on the ladder. The blocks' results are made up here; tests/arena plays real ones."""

from collections import Counter

import pytest

from arena_engine.games import GAMES
from arena_tournaments.dispatch.job import Offer
from arena_tournaments.dispatch.ladder import LadderJob
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.matches import BlockResult, Effort
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.store import ladder
from arena_tournaments.store.database import Database

TWO_WORKERS = Offer(2, ())


def job_for(folder, *owners, kind=Kind.UPLOAD, enough=50):
    db = Database(folder, create=True)
    events = ladder.open_ladder(db, [GAMES["take-that"].setup(2)], [house_entrant("greedy")], TimeLimits())
    bots = [Entrant(f"{owner}/bot", kind, version=1, owner=owner) for owner in owners]
    ladder.set_pool(db, bots, house=False)
    return LadderJob(db, events, enough, TimeLimits(), None, lambda: [bot.name for bot in bots])


def owners_in(block):
    return {entrant.owner for entrant in block.entrants.values()} - {None}


def finish(job, block, slow):
    """`slow`'s bot makes `slow`'s effort for each deal; the others take no time. Gives the block's seconds."""
    effort = {id: slow if entrant.owner == "slow" else Effort(0.001) for id, entrant in block.entrants.items()}
    seconds = len(block.deals) * sum(each.seconds for each in effort.values())
    start = max(each.longest_start for each in effort.values())
    effort = {id: Effort(each.seconds * len(block.deals), 1, each.longest_start) for id, each in effort.items()}
    job.played(block, BlockResult("here", effort=effort, play_seconds=seconds, start_seconds=start))
    return seconds + start


@pytest.mark.parametrize("slow", [Effort(60), Effort(0.001, longest_start=25)], ids=["to move", "to start"])
def test_quick_bots_have_all_their_deals_while_a_slow_one_plays_a_few(tmp_path, slow):
    job, deals = job_for(tmp_path, "slow", "ada", "bo"), Counter()
    for _ in range(500):
        block = job.next_block(Offer(1, ()))
        finish(job, block, slow)
        deals.update(dict.fromkeys(owners_in(block), len(block.deals)))
        if min(deals["ada"], deals["bo"]) >= 50:
            break
    assert min(deals["ada"], deals["bo"]) >= 50
    assert 1 <= deals["slow"] <= 3


def test_a_slow_bot_holds_one_worker_at_a_time(tmp_path):
    job = job_for(tmp_path, "slow", enough=5)
    while "slow" not in owners_in(block := job.next_block(TWO_WORKERS)):
        finish(job, block, Effort(60))
    finish(job, block, Effort(60))
    blocks = list(iter(lambda: job.next_block(Offer(20, ())), None))
    assert sum("slow" in owners_in(block) for block in blocks) == 1


def test_a_lost_block_of_a_dialled_in_bot_is_reported_and_not_played_again(tmp_path, caplog):
    job = job_for(tmp_path, "ada", kind=Kind.DIAL_IN, enough=0)
    job.lost(job.next_block(TWO_WORKERS), "the worker is gone")
    assert "void: the worker is gone" in caplog.text
    assert job.next_block(TWO_WORKERS) is None
