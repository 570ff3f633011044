"""Who won a match or a table, as the pages say it."""

from arena_engine import Setup
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.ratings.table import Table


def seats_and_ranks(match: PlayedMatch, bot: int) -> tuple[list[int], list[int]]:
    """A bot can hold several seats of one match. Its ranks are best first."""
    seats = [seat for seat, id in enumerate(match.seats) if id == bot]
    return seats, sorted({match.ranks[seat] for seat in seats})


def outcome(match: PlayedMatch, setup: Setup) -> tuple[list[int], str]:
    """The bots to name, and what they did: all who came first, or else the only one who did not."""
    first = [seat for seat, rank in enumerate(match.ranks) if rank == min(match.ranks)]
    others = [seat for seat in range(setup.players) if seat not in first]
    if len({setup.sides[seat] for seat in first}) == 1:
        named, words = first, f"won with {round(match.scores[first[0]], 4)}"
    else:
        named, words = (others, "lost") if len(others) == 1 else (first, "shared first")
    return list(dict.fromkeys(match.seats[seat] for seat in named)), words


def winners_of(table: Table) -> list[str]:
    return [row.label for row, place in zip(table.rows, table.places(), strict=True) if place == 1 and not row.group]
