"""One bot's results at one table. They come from its own matches, so a version that is off the table has them too."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Final

from arena.contest.public import Bot, PublicTournament
from arena_tournaments.ratings.table import Row
from arena_tournaments.store import browsing
from arena_tournaments.store.browsing import DealFilter, FaultCount, Snapshot, Tally
from arena_tournaments.store.tournaments import EventProgress

RECENT_DEALS: Final = 500
DEALS_PER_PAGE: Final = 12


@dataclass
class Versus:
    """How often the bot finished ahead of an opponent, level with it and behind it."""

    ahead: int = 0
    level: int = 0
    behind: int = 0

    def score(self, drops_ties: bool) -> float | None:
        level = 0 if drops_ties else self.level
        meetings = self.ahead + level + self.behind
        return (self.ahead + level / 2) / meetings if meetings else None


@dataclass
class AtSeat:
    matches: int = 0
    wins: int = 0


@dataclass(frozen=True)
class Profile:
    """`opponents` (by id) and `seats` cover the latest `RECENT_DEALS` deals; the rest covers all."""

    row: Row | None
    place: int | None
    history: list[Snapshot]
    tally: Tally
    faults: list[FaultCount]
    opponents: dict[int, Versus]
    seats: list[AtSeat]


def profile_of(public: PublicTournament, event: EventProgress, bot: Bot) -> Profile:
    row, place = standing_of(public, event, bot)
    tally = public.tally(event, bot)
    history = history_of(public, event, bot)
    return Profile(row, place, history, tally, public.fault_counts(event, bot), *_recent(public, event, bot))


def history_of(public: PublicTournament, event: EventProgress, bot: Bot) -> list[Snapshot]:
    return [] if bot.owner in public.disqualified else browsing.history(public.db, event.id, bot.id)


def standing_of(public: PublicTournament, event: EventProgress, bot: Bot) -> tuple[Row | None, int | None]:
    table = public.table(event)
    placed = zip(table.rows, table.places(), strict=True)
    return next(((row, place) for row, place in placed if row.label == bot.label), (None, None))


def versions_of(public: PublicTournament, bot: Bot) -> list[Bot]:
    """Newest first."""
    return [other for other in reversed(public.bots.values()) if other.name == bot.name]


def rivals_of(public: PublicTournament, event: EventProgress, bot: Bot) -> list[Bot]:
    """The other bots that have played at this table. A bot never meets its own versions."""
    played = browsing.tallies(public.db, event.id)
    return [
        other
        for other in public.bots.values()
        if other.name != bot.name and other.id in played and other.owner not in public.disqualified
    ]


def page_of_deals(
    public: PublicTournament, event: EventProgress, bot: Bot, only: DealFilter
) -> tuple[list[int], int | None]:
    """Some deals, latest first, and the `before` of the next page if there is one."""
    deals = browsing.deals_of(public.db, event.id, bot.id, DEALS_PER_PAGE + 1, only)
    return deals[:DEALS_PER_PAGE], deals[-2] if len(deals) > DEALS_PER_PAGE else None


def _recent(public: PublicTournament, event: EventProgress, bot: Bot) -> tuple[dict[int, Versus], list[AtSeat]]:
    opponents: dict[int, Versus] = defaultdict(Versus)
    seats = [AtSeat() for _ in range(event.setup.players)]
    sides = event.setup.sides
    for deal in browsing.deals_of(public.db, event.id, bot.id, RECENT_DEALS):
        for match in public.deal(event, deal):
            for seat in (seat for seat, id in enumerate(match.seats) if id == bot.id):
                rank = match.ranks[seat]
                seats[seat].matches += 1
                seats[seat].wins += rank == 1 < max(match.ranks)
                for id, other, side in zip(match.seats, match.ranks, sides, strict=True):
                    if id != bot.id and side != sides[seat]:
                        opponents[id].ahead += rank < other
                        opponents[id].level += rank == other
                        opponents[id].behind += rank > other
    return dict(opponents), seats
