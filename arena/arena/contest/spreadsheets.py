"""Lists of people as CSV: their links, and their grades as a spreadsheet, Canvas or Moodle takes them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Final

from arena.contest.facts import Grade, Outcome
from arena_engine.errors import ArenaError
from arena_tournaments.ratings.report import for_spreadsheets, spreadsheet_cell

DEFAULT_POINTS: Final = 100.0


class Layout(StrEnum):
    PLAIN = "plain"
    CANVAS = "canvas"
    MOODLE = "moodle"


def links_csv(added: Iterable[Any]) -> str:
    """`added` has each new person's credentials."""
    rows = [
        (each.person.id, each.person.team, each.token, each.link, each.person.name, each.person.email) for each in added
    ]
    return as_csv([("id", "team", "token", "link", "name", "email"), *(map(_number_or_text, row) for row in rows)])


def points_of(grade: Grade, points: float, partial: bool) -> float | None:
    """None until it is known. With `partial`, a score below the target earns its share of the target."""
    if not 0 < points <= 1e6:
        raise ArenaError(f"A milestone is worth above 0 and at most 1,000,000 points, not {points:g}.")
    if grade.status in (Outcome.OPEN, Outcome.MARKING):
        return None
    share = 1 if grade.status == Outcome.PASSED else (grade.score or 0) / grade.target if partial else 0
    return round(points * share, 2)


def grades_csv(milestone: str, grades: Sequence[Grade], layout: Layout, points: float, partial: bool) -> str:
    earned = [_figure(points_of(grade, points, partial)) for grade in grades]
    title = spreadsheet_cell(milestone)
    rows: list[Iterable[object]]
    if layout is Layout.CANVAS:
        rows = [("Student", "ID", "SIS User ID", "SIS Login ID", "Section", title)]
        rows.append(("Points Possible", "", "", "", "", _figure(points)))
        for grade, own in zip(grades, earned, strict=True):
            # Canvas reads the digits that an ID begins with as a user's number, so any other id goes beside it.
            ids = (grade.id, "") if re.fullmatch("[1-9][0-9]*", grade.id) else ("", _to_match(grade.id))
            rows.append((spreadsheet_cell(grade.name), *ids, spreadsheet_cell(grade.email), "", own))
    elif layout is Layout.MOODLE:
        rows = [("Full name", "ID number", "Email address", title, "Feedback")]
        for grade, own in zip(grades, earned, strict=True):
            rows.append(
                (spreadsheet_cell(grade.name), _to_match(grade.id), spreadsheet_cell(grade.email), own, _said(grade))
            )
    else:
        rows = [(*Grade._fields, "points")]
        for grade, own in zip(grades, earned, strict=True):
            cells = {name: spreadsheet_cell(value) for name, value in grade._asdict().items()}
            cells |= {
                "id": _number_or_text(grade.id),
                "submitted": iso_time(grade.submitted),
                "due": iso_time(grade.due),
            }
            rows.append((*cells.values(), own))
    return as_csv(rows)


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return for_spreadsheets(text.getvalue())


def iso_time(moment: float | None) -> str:
    return "" if moment is None else datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def _number_or_text(text: str) -> str:
    """A plain number, as most ids are, comes through a spreadsheet unchanged, and scripts want it bare."""
    return text if re.fullmatch(r"[1-9][0-9]{0,14}", text) else str(spreadsheet_cell(text))


def _to_match(id: str) -> str:
    """A gradebook finds a person by the exact id, so only one that could be a formula is marked as text."""
    return id if id[:1].isalnum() else str(spreadsheet_cell(id))


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}".rstrip("0").removesuffix(".")


def _said(grade: Grade) -> str:
    if grade.score is None:
        return grade.status.capitalize()
    mark = f"{grade.score:.1%} (margin {grade.error:.1%})"
    return f"{grade.status.capitalize()}: {mark}, with a target of {100 * grade.target:g}%"
