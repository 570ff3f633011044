"""Rating tables in the terminal."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

import typer
from rich.cells import cell_len
from rich.text import Text

from arena.cli.run_reports import bracket_lines
from arena.terminal import out
from arena.wording import describe_time
from arena_engine.errors import ArenaError, counted
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.findings import Stage
from arena_tournaments.ratings.report import for_spreadsheets, tables_csv, tables_json
from arena_tournaments.ratings.standing import overall_standing
from arena_tournaments.ratings.table import Row, Table, percent

HEAD_TO_HEAD_BOTS: Final = 8
CLOSE_CALLS: Final = 4
BAR_WIDTHS: Final = range(11, 32)
FAULT_LENGTH: Final = 300
GAP: Final = "  "


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: Sequence[str | Text]
    left: bool = False

    @property
    def width(self) -> int:
        return max(cell_len(str(cell)) for cell in [self.heading, *self.cells])


def print_tables(tables: Sequence[Table], json: bool = False, csv: bool = False, bracket: Sequence[Stage] = ()) -> None:
    """Prints the tables to standard output: for people, or as JSON or CSV."""
    if json and csv:
        raise ArenaError("Give --json or --csv, not both.")
    if json:
        _print_utf8(tables_json(tables, bracket) + "\n")
        return
    if csv:
        print_csv(tables_csv(tables))
        return
    sections = [section for table in tables for section in (_ratings(table), _head_to_head(table))]
    sections += [_bracket(bracket) if bracket else _overall(tables), _faults(tables)]
    shown = [Text("\n").join(lines) for lines in map(list, sections) if lines]
    text = Text("\n\n").join(shown)
    text.plain = _encodable(text.plain)
    # Lines are never wrapped or cut, so a long name stays whole in a pipe.
    out.print(text, soft_wrap=True)


def print_csv(text: str) -> None:
    # A new file may be opened in Excel. A pipe leads to a program, which expects no byte order mark.
    is_new_file = sys.stdout.seekable() and not sys.stdout.isatty() and not os.fstat(sys.stdout.fileno()).st_size
    _print_utf8(for_spreadsheets(text) if is_new_file else text)


def _print_utf8(text: str) -> None:
    """In any locale, so that no name is lost on its way to a file."""
    typer.echo(text.encode(errors="replace"), nl=False)


def _encodable(text: str) -> str:
    """`text` with a plain stand-in for each character that the terminal's encoding lacks."""
    if out.encoding.startswith("utf"):
        return text
    return text.translate(str.maketrans("─●±", "-o~")).encode(out.encoding, "replace").decode(out.encoding)


def _ratings(table: Table) -> Iterator[Text]:
    size = f"  {counted(table.matches, 'match')} on {counted(table.deals, 'deal')}"
    yield Text.assemble((printable(table.title), "bold"), (size, "dim"))
    if table.rows:
        heading, rule, *lines = _grid(_rating_columns(table))
        yield from (heading, rule)
        several_groups = table.rows[0].group != table.rows[-1].group
        for index, (row, line) in enumerate(zip(table.rows, lines, strict=True)):
            if several_groups and (index == 0 or row.group != table.rows[index - 1].group):
                yield Text(f"Group {row.group}", "italic")
            yield line
    for note in [*_close_calls(table), *_seat_note(table), *table.notes]:
        yield from _wrapped(printable(note), "dim")


def _rating_columns(table: Table) -> list[_Column]:
    """The columns that have something to show. Where the terminal is narrow, the last ones give way."""
    rows = table.rows
    mark = " " if any(row.provisional for row in rows) else ""
    columns = [
        _Column("#", [str(place) for place in table.places()]),
        _Column("Bot", [printable(row.label) for row in rows], left=True),
        _Column(f"Elo{mark}", [Text(f"{row.elo:.0f}{'?' if row.provisional else mark}", "bold") for row in rows]),
        _Column("95%", ["" if row.error is None else f"±{row.error:.0f}" for row in rows]),
        _Column("Matches", [f"{row.matches:,}" for row in rows]),
        _Column("Faults", [Text(f"{row.faults:,}", "red") if row.faults else "" for row in rows]),
        _Column("Wins", [f"{row.win_rate:.0%}" for row in rows]),
        _Column("Score", ["" if row.mean_score is None else f"{row.mean_score:.2f}" for row in rows]),
        _Column("Move", [describe_time(row.seconds_per_move) for row in rows]),
    ]
    columns = [
        column for column in columns if any(cell not in ("", "-") for cell in map(str, column.cells)) or column.left
    ]
    while _width(columns) > out.width and columns[-1].heading in ("Move", "Score", "Wins"):
        columns.pop()
    room = min(out.width - _width(columns) - len(GAP), BAR_WIDTHS[-1])
    if room in BAR_WIDTHS and table.method == "fit":
        columns.insert(4, _Column("", _error_bars(rows, room), left=True))
    return columns


def _error_bars(rows: Sequence[Row], width: int) -> list[Text]:
    """Each row's interval on one scale. A provisional bot's may run off it, so that it does not squash the rest."""
    settled = [row for row in rows if not row.provisional] or rows
    ends = [row.elo + sign * (row.error or 0) for row in settled for sign in (-1, 1)] + [row.elo for row in rows]
    low, span = min(ends), max(ends) - min(ends) or 1

    def cell(elo: float) -> int:
        return max(0, min(width - 1, round((elo - low) / span * (width - 1))))

    bars = []
    for row in rows:
        start, middle, end = (cell(row.elo + sign * (row.error or 0)) for sign in (-1, 0, 1))
        bar = " " * start + "─" * (middle - start) + "●" + "─" * (end - middle)
        bars.append(Text(bar, "yellow" if row.provisional else "cyan"))
    return bars


def _close_calls(table: Table) -> Iterator[str]:
    close = [f"{row.label} and {below.label}" for row, below in pairwise(table.rows) if row.clear_of_next is False]
    if len(close) > CLOSE_CALLS:
        yield f"{len(close)} pairs of neighbours are too close to call."
    elif close:
        yield f"Too close to call: {'; '.join(close)}."


def _seat_note(table: Table) -> Iterator[str]:
    if rates := [f"{rate:.0%}" for rate in table.win_rate_by_seat if rate is not None]:
        yield f"Wins by seat, from seat 0: {', '.join(rates)}."


def _head_to_head(table: Table) -> Iterator[Text]:
    if not table.head_to_head or len(table.rows) > HEAD_TO_HEAD_BOTS:
        return
    labels = [printable(row.label) for row in table.rows]
    meetings = [table.meetings_of(row) for row in range(len(labels))]
    scores = [
        [_share(met[opponent].score) if opponent in met else "-" for met in meetings] for opponent in range(len(labels))
    ]
    columns = [_Column("Ahead of", labels, left=True), *map(_Column, labels, scores)]
    if _width(columns) > out.width:
        numbers = [str(number) for number in range(1, len(labels) + 1)]
        columns = [_Column("", numbers), columns[0], *map(_Column, numbers, scores)]
    yield from _grid(columns)


def _share(score: float) -> Text:
    return Text(f"{score:.0%}", "green" if score > 0.55 else "red" if score < 0.45 else "")


def _overall(tables: Sequence[Table]) -> Iterator[Text]:
    if len(tables) < 2 or not (standing := overall_standing(tables)):
        return
    columns = [
        _Column("#", [str(line.place) for line in standing]),
        _Column("Bot", [printable(line.bot) for line in standing], left=True),
        _Column("Mean", [Text(f"{line.mean_place:.2f}", "bold") for line in standing]),
    ]
    if any(line.sure is not None for line in standing):
        columns.append(_Column("Sure", ["" if line.sure is None else percent(line.sure) for line in standing]))
    places = [[str(line.places[index] or "-") for line in standing] for index in range(len(tables))]
    by_game = [_Column(printable(table.game), cells) for table, cells in zip(tables, places, strict=True)]
    if _width(columns + by_game) > out.width:
        by_game = [_Column("Places", [" ".join(cells) for cells in zip(*places, strict=True)], left=True)]
    yield Text.assemble(("Overall", "bold"), ("  by mean place", "dim"))
    yield from _grid(columns + by_game)


def _bracket(bracket: Sequence[Stage]) -> Iterator[Text]:
    return (Text(line, "" if line.startswith(" ") else "bold") for line in bracket_lines(bracket))


def _faults(tables: Sequence[Table]) -> Iterator[Text]:
    offenders: dict[str, list[Row]] = {}
    for row in (row for table in tables for row in table.rows if row.faults):
        offenders.setdefault(row.label, []).append(row)
    if offenders:
        yield Text("Faults", "bold")
    for label, rows in offenders.items():
        kinds = sum((Counter(row.fault_kinds) for row in rows), Counter[str]())
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        yield Text(printable(f"{label}: {counts or sum(row.faults for row in rows)}"), "red")
        if first := next((row.first_fault for row in rows if row.first_fault), None):
            yield from _wrapped(f"First: {_shortened(first)}", indent=GAP)


def _shortened(message: str) -> str:
    """The start and the end of a long message: a traceback's cause is on its last line."""
    text = printable(" ".join(message.split()))
    return text if len(text) <= FAULT_LENGTH else f"{text[: FAULT_LENGTH // 3]} ... {text[-FAULT_LENGTH * 2 // 3 :]}"


def _grid(columns: Sequence[_Column]) -> Iterator[Text]:
    """The headings, a rule, and a line for each row."""
    widths = [column.width for column in columns]
    headings = [Text(column.heading, "dim") for column in columns]
    for index, cells in enumerate([headings, *zip(*(column.cells for column in columns), strict=True)]):
        padded = [Text.assemble(cell) for cell in cells]
        for cell, column, width in zip(padded, columns, widths, strict=True):
            cell.align("left" if column.left else "right", width)
        line = Text(GAP).join(padded)
        line.rstrip()
        yield line
        if index == 0:
            yield Text("─" * _width(columns), "dim")


def _width(columns: Sequence[_Column]) -> int:
    return sum(column.width + len(GAP) for column in columns) - len(GAP)


def _wrapped(text: str, style: str = "", indent: str = "") -> Iterator[Text]:
    for line in Text(text, style).wrap(out, max(out.width - len(indent), 20), overflow="fold"):
        line.rstrip()
        yield Text.assemble(indent, line)
