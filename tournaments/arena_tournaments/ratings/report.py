"""Tables as JSON and as CSV, for the command line and the web alike."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any, Final

from arena_tournaments.model.text import printable
from arena_tournaments.ratings.standing import overall_standing
from arena_tournaments.ratings.table import Table

_ROW_COLUMNS: Final = (
    *("bot", "version", "elo", "error", "matches", "faults", "provisional", "group"),
    *("deals", "win_rate", "mean_score", "seconds_per_move"),
)


def tables_json(tables: Sequence[Table]) -> str:
    """One JSON object: `tables`, and the `overall` standing if there are several."""
    report = {"tables": [table.model_dump(mode="json") for table in tables]}
    if len(tables) > 1:
        report["overall"] = [line.model_dump(mode="json") for line in overall_standing(tables)]
    return json.dumps(report)


def tables_csv(tables: Sequence[Table]) -> str:
    """A header, then a line for each row of each table."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["game", "players", "options", "place", *_ROW_COLUMNS])
    for table in tables:
        options = json.dumps(table.options) if table.options else None
        for row, place in zip(table.rows, table.places(), strict=True):
            values = [table.game, table.players, options, place, *(getattr(row, name) for name in _ROW_COLUMNS)]
            writer.writerow(map(_cell, values))
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return json.dumps(value)
    if not isinstance(value, str):
        return value
    text = printable(value)
    # A spreadsheet would run such a cell as a formula. After an apostrophe it stays text.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
