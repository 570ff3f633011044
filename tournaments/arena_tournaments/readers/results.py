"""Results from anywhere, for `arena rate`: CSV, JSON and PGN files, told apart by what is in them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError
from arena_tournaments.readers.result_columns import given_columns
from arena_tournaments.readers.result_rows import GameResults, Gathered
from arena_tournaments.readers.results_csv import add_csv
from arena_tournaments.readers.results_json import add_json, is_json
from arena_tournaments.readers.results_pgn import add_pgn, is_pgn
from arena_tournaments.readers.text import MIB, read_text

MAX_BYTES: Final = 128 * MIB


def read_results(paths: Sequence[Path], columns: Sequence[str] = (), lower_wins: bool = False) -> list[GameResults]:
    """`columns` are `ROLE=HEADER`s, which hold for every file."""
    seen = set()
    for path in paths:
        if path.resolve() in seen:
            raise ArenaError(f"{path} is named twice, so its matches would count twice.")
        seen.add(path.resolve())
    return parse_results(((str(path), read_text(path, MAX_BYTES)) for path in paths), columns, lower_wins)


def parse_results(
    files: Iterable[tuple[str, str]], columns: Sequence[str] = (), lower_wins: bool = False
) -> list[GameResults]:
    """`read_results` for texts already in hand, each after the name that it has in errors."""
    given, gathered = given_columns(columns), Gathered()
    for source, text in files:
        if is_json(text) or source.lower().endswith((".json", ".jsonl")):
            notes = add_json(gathered, text, source, given, lower_wins)
        elif is_pgn(text):
            notes = add_pgn(gathered, text, source)
        else:
            notes = add_csv(gathered, text, source, given, lower_wins)
        if not gathered.end_file(notes):
            raise ArenaError(f"{source}: there are no results in this file.")
    return gathered.finish()
