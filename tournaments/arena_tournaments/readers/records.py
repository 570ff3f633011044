"""Files of records: JSON Lines of any length, or JSON spread over many lines."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, Final

from arena_engine import Game
from arena_engine.errors import ArenaError, quoted
from arena_engine.records import Replay, replay
from arena_tournaments.readers.text import MIB, decode_text

MAX_LINE: Final = 4 * MIB
MAX_SPREAD_FILE: Final = 16 * MIB
MAX_NESTING: Final = 16

_SPACE: Final = re.compile(r"\s*")


def read_replays(path: Path | str, games: Iterable[Game] = ()) -> Iterator[Replay]:
    """Each record of the file, played through and checked. The first bad one is an `ArenaError` that names it."""
    number = 0
    for number, (line, record) in enumerate(read_records(path), 1):
        try:
            yield replay(record, games)
        except ArenaError as error:
            raise ArenaError(f"{path}, line {line}, record {number}: {error}") from None
    if number == 0:
        raise ArenaError(f"{path}: there are no records in this file. `arena export NAME` writes some.")


def read_records(path: Path | str) -> Iterator[tuple[int, Any]]:
    """Each record with the line that it starts on. A file may also hold one JSON list of them."""
    lines = enumerate(_lines(path), 1)
    for number, text in lines:
        # A line that opens more than it closes starts a record that was written over several lines.
        if text.count("{") + text.count("[") > text.count("}") + text.count("]") and not _is_json(text):
            text = _joined(path, number, chain([text], (more for _, more in lines)))
        for line, value in json_values(path, number, text):
            for record in value if isinstance(value, list) else [value]:
                yield line, record


def _lines(path: Path | str) -> Iterator[str]:
    try:
        with open(path, "rb") as file:
            encoding = json.detect_encoding(file.peek(4))
            # The file may be too long to hold. Latin-1 splits it into lines of unchanged bytes, for `decode_text`.
            narrow = encoding == "utf-8"
            with io.TextIOWrapper(file, "latin-1" if narrow else encoding) as reader:
                for number, line in enumerate(iter(lambda: reader.readline(MAX_LINE + 1), ""), 1):
                    if len(line) > MAX_LINE:
                        raise ArenaError(f"{path}, line {number}: longer than the limit of {MAX_LINE // MIB} MiB.")
                    yield decode_text(line.encode("latin-1"), str(path)) if narrow else line.replace("\ufeff", "")
    except UnicodeError:
        raise ArenaError(f"{path}: this is not text in the encoding that it starts in. Save it as UTF-8.") from None
    except OSError as error:
        raise ArenaError(f"{path}: cannot be read: {error.strerror}.") from None


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _joined(path: Path | str, first_line: int, lines: Iterator[str]) -> str:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        if text.tell() > MAX_SPREAD_FILE:
            raise ArenaError(
                f"{path}, line {first_line}: the record does not end on this line. Either it is cut short, or the "
                f"file is over the limit of {MAX_SPREAD_FILE // MIB} MiB for records that span lines."
            )
    return text.getvalue()


def json_values(path: Path | str, line: int, text: str) -> Iterator[tuple[int, Any]]:
    """The JSON values of `text`, which starts on `line`."""
    first_line, start, end = line, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
            _check_nesting(value)
        except json.JSONDecodeError as error:
            place = f"line {first_line + error.lineno - 1}, column {error.colno}"
            if first_line + error.lineno - 1 > line:
                place += f", in the record that starts on line {line}"
            raise ArenaError(f"{path}, {place}: this is not JSON: {error.msg.removesuffix(' at')}.") from None
        except ArenaError as error:
            raise ArenaError(f"{path}, line {line}: {error}") from None
        except RecursionError:
            raise ArenaError(f"{path}, line {line}: nested deeper than the limit of {MAX_NESTING}.") from None
        except ValueError:
            raise ArenaError(f"{path}, line {line}: a number has thousands of digits.") from None
        yield line, value


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nested = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not nested:
            return
        level = list(chain.from_iterable(nested))
    raise RecursionError


def _no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ArenaError(f"the key {quoted(key)} appears twice.")
        fields[key] = value
    return fields


def _whole_if_it_is(text: str) -> float:
    """Data tools write 1 as 1.0."""
    number = float(text)
    return int(number) if number.is_integer() else number


_DECODER: Final = json.JSONDecoder(object_pairs_hook=_no_key_twice, parse_float=_whole_if_it_is)
