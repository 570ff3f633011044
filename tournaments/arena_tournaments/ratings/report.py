"""Tables as JSON and as CSV, for the command line and the web alike."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Any, Final

from arena_tournaments.model.text import printable
from arena_tournaments.ratings.findings import Stage
from arena_tournaments.ratings.standing import overall_standing
from arena_tournaments.ratings.table import Table

_ROW_COLUMNS: Final = (
    *("bot", "version", "elo", "error", "matches", "faults", "provisional", "group"),
    *("deals", "win_rate", "mean_score", "seconds_per_move"),
)
# A spreadsheet would take such text for a formula, a number, a date or a truth value.
_NOT_READ_AS_TEXT: Final = re.compile(
    r"[=+@-].*|true|false|(?=.*\d)(?>[\W\de]|[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|tember|t|ober|ember)?)+",
    re.IGNORECASE,
)


def tables_json(tables: Sequence[Table], bracket: Sequence[Stage] = ()) -> str:
    """One JSON object: `tables`, the `overall` standing if there are several, and a knockout's `bracket`."""
    report = {"tables": [table.model_dump(mode="json") for table in tables]}
    if len(tables) > 1:
        report["overall"] = [line.model_dump(mode="json") for line in overall_standing(tables)]
    if bracket:
        report["bracket"] = [stage.model_dump(mode="json") for stage in bracket]
    return json.dumps(report)


def tables_csv(tables: Sequence[Table]) -> str:
    """A header, then a line for each row of each table. A line ends in its bot's overall standing, if there is one."""
    overall = {line.bot: (line.place, line.mean_place) for line in overall_standing(tables) if len(tables) > 1}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    note = ["disqualified"] if any(table.disqualified for table in tables) else []
    writer.writerow(["game", "players", "options", "place", *_ROW_COLUMNS, "overall_place", "mean_place", *note])
    for table in tables:
        options = json.dumps(table.options) if table.options else None
        for row, place in zip(table.rows, table.places(), strict=True):
            values = [table.game, table.players, options, place, *(getattr(row, name) for name in _ROW_COLUMNS)]
            values += [*overall.get(row.label, (None, None)), *("; ".join(table.disqualified) for _ in note)]
            writer.writerow(map(spreadsheet_cell, values))
    return text.getvalue()


def for_spreadsheets(text: str) -> str:
    """Excel takes a file for UTF-8 only if it starts with a byte order mark, so one with accents gets it."""
    return text if text.isascii() else f"\ufeff{text}"


def spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return json.dumps(value)
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _NOT_READ_AS_TEXT.fullmatch(text.strip()) else text
