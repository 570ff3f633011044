"""Named columns from a CSV file, as spreadsheets of any country save it."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import Final

from arena_engine.errors import ArenaError, quoted

DELIMITERS: Final = ",;\t|"
MAX_LINES_ABOVE_HEADER: Final = 100
MAX_LINE_LENGTH: Final = 100_000
_LINES_SEARCHED: Final = 10_000
"""How far a header is looked for, so that one past the limit is refused for that reason."""

_LINE: Final = re.compile(r"[^\n]*\n|[^\n]+")
_SPACE_BESIDE_QUOTE: Final = r'(?<=")[ \u00a0]+(?={0}|$)|(?:^|(?<={0}))\u00a0+(?=")'


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]


class NoHeader(ArenaError):
    """No line has all the names that are needed. `nearest` is the likeliest header."""

    def __init__(self, message: str, nearest: Header | None) -> None:
        super().__init__(message)
        self.nearest = nearest


def read_columns(
    text: str, source: str, required: Sequence[str], optional: Sequence[str], max_rows: int
) -> Iterator[tuple[int, list[str | None]]]:
    """Each data row's line number, and its cells under `required` then `optional` (None if there is no such column).

    Whatever stands above the header is passed over, as are blank rows, `#` comments and repeats of the header.
    """
    header = find_header(text, source, required)
    wanted = [*required, *optional]
    for name in wanted:
        if header.names.count(name) > 1:
            raise ArenaError(f'{source}, line {header.line}: two columns are named "{name}". Rename or remove one.')
    columns = [header.names.index(name) if name in header.names else None for name in wanted]
    width = len(header.names)
    key_column = header.names.index(required[0])
    too_many = ArenaError(f"{source}: the file has more rows than the limit of {max_rows:,}.")
    if text.count("\n") > max_rows and _rows_at_least(text, header, required[0]) > max_rows:
        raise too_many
    lines = islice(_lines(text, source, header.delimiter), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line, rows = header.line + 1, 0
    try:
        for cells in reader:
            start, line = line, header.line + reader.line_num + 1
            if len(cells) > width and "".join(cells[width:]).strip():
                raise ArenaError(
                    f"{source}, line {start}: {len(cells)} cells stand under a header of {width}. "
                    f"Put quotes around any cell that holds {quoted(header.delimiter)}."
                )
            if not "".join(cells).strip() or (cells[0].startswith("#") and not "".join(cells[1:]).strip()):
                continue
            cells += [""] * (width - len(cells))
            if cells[key_column].strip().lower() == required[0] and _names(cells)[:width] == header.names:
                continue
            if (rows := rows + 1) > max_rows:
                raise too_many
            yield start, [None if column is None else cells[column] for column in columns]
    except csv.Error:
        raise ArenaError(f'{source}, line {line}: a cell opens with a quote (") and does not end with one.') from None


def _rows_at_least(text: str, header: Header, key: str) -> int:
    """A count of the rows that fill the `key` column. It keeps nothing, and is far quicker than reading them."""
    lines = islice(map(itemgetter(0), _LINE.finditer(text)), header.line, None)
    column = header.names.index(key)
    try:
        return sum(
            len(cells) > column and cells[column].strip().lower() not in ("", key) and cells[0][:1] != "#"
            for cells in csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
        )
    except csv.Error:
        return 0


def _lines(text: str, source: str, delimiter: str = ",") -> Iterator[str]:
    stray_space = re.compile(_SPACE_BESIDE_QUOTE.format(re.escape(delimiter)))
    for number, found in enumerate(_LINE.finditer(text), 1):
        line = found[0]
        if len(line) > MAX_LINE_LENGTH:
            raise ArenaError(f"{source}, line {number}: longer than the limit of {MAX_LINE_LENGTH:,} characters.")
        yield stray_space.sub("", line) if '"' in line else line


def _names(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def possible_headers(text: str, source: str) -> Iterator[Header]:
    """Each line that is early enough to be the header, as each delimiter splits it."""
    for number, line in enumerate(islice(_lines(text, source), MAX_LINES_ABOVE_HEADER + 1), 1):
        for delimiter in DELIMITERS:
            yield Header(number, delimiter, _split(line, delimiter))


def _split(line: str, delimiter: str) -> list[str]:
    return _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))


def find_header(text: str, source: str, required: Sequence[str]) -> Header:
    """The first line that has all the `required` names, split by whichever delimiter reveals them."""
    nearest, best = None, (0, 1)
    for number, line in enumerate(islice(_lines(text, source), _LINES_SEARCHED), 1):
        too_far = number > MAX_LINES_ABOVE_HEADER + 1
        if too_far and required[0] not in line.lower():
            continue
        for delimiter in DELIMITERS:
            names = _split(line, delimiter)
            found = sum(name in names for name in required)
            if found == len(required):
                if too_far:
                    raise ArenaError(
                        f"{source}, line {number}: the header has {number - 1:,} lines above it, and the limit is "
                        f"{MAX_LINES_ABOVE_HEADER}. Remove some."
                    )
                return Header(number, delimiter, names)
            # Failing the names that we want, the likeliest header is the widest line that holds no number.
            words = 0 if any(name[:1].isdigit() for name in names) else sum(map(bool, names))
            if (found, words) > best and not too_far:
                nearest, best = Header(number, delimiter, names), (found, words)
    needed = f"It needs the columns {', '.join(required)}."
    if nearest is None:
        raise NoHeader(f"{source}: the file {'has no header' if text.strip() else 'is empty'}. {needed}", None)
    missing = next(name for name in required if name not in nearest.names)
    present = ", ".join(quoted(name) for name in nearest.names[:12] if name)
    raise NoHeader(f'{source}, line {nearest.line}: the header has {present} but no "{missing}". {needed}', nearest)
