"""The overall standing across games, by mean place."""

from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel

from arena_tournaments.ratings.table import Table


class Standing(BaseModel):
    """One bot's line in the overall standing."""

    place: int
    bot: str
    mean_place: float
    places: list[int | None]
    """Its place in each table; None where it did not play, or the table is closed."""
    sure: float | None = None
    """In the top places of a race: the chance that it truly belongs in this one."""


def overall_standing(tables: Sequence[Table]) -> list[Standing]:
    """Every bot, best first. Those who missed a table come after those who played more, so skipping never pays."""
    places: dict[str, list[int | None]] = {}
    for index, table in enumerate(tables):
        if table.closed:
            continue
        for row, place in zip(table.rows, table.places(), strict=True):
            places.setdefault(row.label, [None] * len(tables))[index] = place
    merit = {bot: (own.count(None), fmean(filter(None, own))) for bot, own in places.items()}
    chances = {row.label: row.overall_chances for table in tables for row in table.rows}
    standing: list[Standing] = []
    for index, bot in enumerate(sorted(places, key=lambda bot: (merit[bot], bot))):
        place = standing[-1].place if standing and merit[standing[-1].bot] == merit[bot] else index + 1
        sure = chances[bot][place - 1] if place <= len(chances[bot]) else None
        standing.append(
            Standing(place=place, bot=bot, mean_place=round(merit[bot][1], 4), places=places[bot], sure=sure)
        )
    return standing
