"""What `arena export` prints: records, or a row for each seat."""

import csv
import io
import json
from collections.abc import Iterable
from itertools import islice
from typing import Final

from arena.cli.rating_tables import print_csv
from arena.workbench.seat_rows import COLUMNS, GameOf, Outcome, Record, picked
from arena_tournaments.ratings.report import spreadsheet_cell

_ROWS_AT_ONCE: Final = 10_000


def print_records(records: Iterable[Record], games: GameOf, bot: str | None, outcome: Outcome | None) -> None:
    if bot is not None or outcome:
        records = (record for record, _ in picked(records, games, bot, outcome))
    for record in records:
        print(json.dumps(record))


def print_seats(records: Iterable[Record], games: GameOf, bot: str | None, outcome: Outcome | None) -> None:
    rows = ([_cell(row[name]) for name in COLUMNS] for _, rows in picked(records, games, bot, outcome) for row in rows)
    page: list[Iterable[object]] = [COLUMNS, *islice(rows, _ROWS_AT_ONCE)]
    while page:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(page)
        print_csv(text.getvalue())
        page = list(islice(rows, _ROWS_AT_ONCE))


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value) if value else None
    return spreadsheet_cell(value)
