"""Results in a CSV file: a row for each bot in each match, or a row for each match."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

from arena_engine.errors import ArenaError, counted, quoted
from arena_tournaments.readers.result_columns import Given, Layout, Unclear, layout_of
from arena_tournaments.readers.result_rows import Gathered
from arena_tournaments.readers.sheet import Header, NoHeader, find_header, possible_headers, read_columns

MAX_ROWS: Final = 5_000_000
_PLAIN: Final = ("match", "bot", "rank")
_SHOWN_HEADERS: Final = 20


def add_csv(gathered: Gathered, text: str, source: str, given: Given, lower_wins: bool) -> list[str]:
    """Gives notes on how it was read."""
    header = _header(text, source, given)
    try:
        layout = layout_of(header.names, given, lower_wins)
        return add_rows(gathered, source, layout, _cells(text, source, layout.headers))
    except Unclear as error:
        raise unclear(f"{source}, line {header.line}: the columns", header.names, error) from None


def add_rows(
    gathered: Gathered, source: str, layout: Layout, rows: Iterable[tuple[int, Mapping[str, str]]]
) -> list[str]:
    """Each row has its line, and its cells by header."""
    advice, unplayed = None, 0
    for line, cells in rows:
        if advice is None:
            layout.settle(cells)
            advice = "Say which columns tell the matches apart, with --column match=HEADER." * layout.is_match_doubtful
        try:
            row = layout.row(line, cells)
        except ArenaError as error:
            raise ArenaError(f"{source}, line {line}: {error}") from None
        if row:
            gathered.add(source, row, advice)
        else:
            unplayed += 1
    return [note for note in (layout.description(), left_out(unplayed, source)) if note]


def left_out(unplayed: int, source: str) -> str:
    return f"Left out of {source}: {counted(unplayed, 'match')} with no result." if unplayed else ""


def unclear(what: str, names: Sequence[str], error: ArenaError) -> ArenaError:
    shown = [quoted(name) for name in names[:_SHOWN_HEADERS] if name] + ["…"] * (len(names) > _SHOWN_HEADERS)
    return ArenaError(f"{what} are {', '.join(shown)}. {error}")


def _header(text: str, source: str, given: Given) -> Header:
    """The first line that has all that is needed, or failing that the likeliest."""
    named = [header for headers in given.values() for header in headers if header]
    try:
        return find_header(text, source, named or _PLAIN)
    except NoHeader as error:
        for header in possible_headers(text, source):
            try:
                layout_of(header.names, given, False)
            except Unclear:
                continue
            return header
        if error.nearest:
            return error.nearest
        problem = "has no header" if text.strip() else "is empty"
        raise ArenaError(f"{source}: the file {problem}. It needs columns such as {', '.join(_PLAIN)}.") from None


def _cells(text: str, source: str, headers: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    for line, cells in read_columns(text, source, headers, (), MAX_ROWS):
        yield line, {header: cell or "" for header, cell in zip(headers, cells, strict=True)}
