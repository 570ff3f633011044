"""A TOML file into a pydantic model, forgiving in spelling and strict about meaning."""

import logging
import re
import tomllib
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Final, TypeVar, get_args, get_origin

from pydantic import AliasChoices, BaseModel, ValidationError

from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.text import printable
from arena_tournaments.readers.text import KIB, read_text

FORMAT: Final = 1
MAX_BYTES: Final = 256 * KIB
MAX_NESTING: Final = 16
_WORDS_CHECKED: Final = 2000  # Each may cost a search of the whole file.

Model = TypeVar("Model", bound=BaseModel)
Place = Sequence[str | int]

_TOKEN: Final = re.compile(
    r"""
      (?P<verbatim> "{3}(?:\\.|[^\\])*?(?:"{3,5}|\Z) | '{3}.*?(?:'{3,5}|\Z)
                  | "(?:\\[^\n]|[^"\\\n])*"? | '[^'\n]*'? | \#[^\n]* )
    | (?P<boolean> \b(?i:true|false)\b )
    | (?P<space> [^\S\n\t ] | \u200b )
    | [][{}.,=\n]
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPES: Final = str.maketrans({"\\": "\\\\", "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r"})
_SYNTAX_HINTS: Final = (
    ("[\u2018\u2019\u201c\u201d\u201e]", " Use straight quotes, not curly ones."),
    (r'"[^"]*\\[^"\\]', " Write paths with / or put them in single quotes."),
    (r"^\s*[\w-]+\s*:", " Write key = value."),
    (r"=\s*\[?\s*(?!true|false)(?:[^\W\d]|[./]|[\d.]+\s*[a-z])", ' Text needs quotes: key = "text".'),
)


class _Refusal(Exception):
    """What is wrong, and the keys that lead to it."""

    def __init__(self, place: Place, reason: str) -> None:
        self.place = place
        self.reason = reason


def read_toml(
    path: Path | str, model: type[Model], paths: Collection[str] = (), commands: Collection[str] = ()
) -> Model:
    """The file as a `model`. Keys may be in any letter case, with - for _; an unknown one is an error.

    A Windows path in double quotes loses its backslashes to TOML's escapes. That is an error under the keys in `paths`,
    and a warning under those in `commands`, where an escape may be meant.
    """
    return parse_toml(read_text(path, MAX_BYTES), model, str(path), paths, commands)


def parse_toml(
    text: str, model: type[Model], source: str, paths: Collection[str] = (), commands: Collection[str] = ()
) -> Model:
    """`read_toml` for text already in hand. `source` names it in errors."""
    table = _load(_tidy(text, source), source)
    if mistake := _escaped_path(table, paths, text, source):
        raise ArenaError(mistake)
    if mistake := _escaped_path(table, commands, text, source):
        _warn_once(mistake)
    try:
        _check_format(table, keep="format" in model.model_fields)
        return _validate(_respell(table, model, ()), model)
    except _Refusal as refusal:
        line = _line_of(text, refusal.place)
        raise ArenaError(f"{source}{f', line {line}' if line else ''}: {refusal.reason}") from None


def _tidy(text: str, source: str) -> str:
    """Mends `True` and no-break spaces outside strings, and refuses nesting that would overwhelm the parser.

    TOML forbids both spellings, so tomllib and tomlkit refuse them. Strings and comments are matched to be left alone.
    """
    brackets = dots = 0

    def mend(token: re.Match[str]) -> str:
        nonlocal brackets, dots
        found = token[0]
        if token.lastgroup:
            return {"boolean": found.lower(), "space": " "}.get(token.lastgroup, found)
        brackets += (found in "[{") - (found in "]}")
        dots = dots + 1 if found == "." else 0
        if brackets + dots > MAX_NESTING:
            line = text.count("\n", 0, token.start()) + 1
            raise ArenaError(f"{source}, line {line}: values are nested deeper than the limit of {MAX_NESTING}.")
        return found

    return _TOKEN.sub(mend, text)


def _load(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        lines = text.rstrip().split("\n")
        number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", where)) else len(lines)
        line = lines[number - 1].strip()
        hint = next((hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, line[:200])), "")
        raise ArenaError(f"{source}, line {number}: {quoted(line)} is not valid TOML. {cause[:100]}.{hint}") from None
    except ValueError:
        raise ArenaError(f"{source}: a number has too many digits.") from None


def _escaped_path(table: dict[str, Any], keys: Collection[str], text: str, source: str) -> str | None:
    """The sentence about the first word under `keys` that was typed with an escape such as the `\\f` of `bots\\fox`."""
    values = [value if isinstance(value, list) else [value] for key, value in table.items() if _plain(key) in keys]
    words = [word for item in chain(*values) if isinstance(item, str) for word in item.strip(" \t\r\n").split(" ")]
    for word in words[:_WORDS_CHECKED]:
        typed = word.translate(_ESCAPES)
        if not word.isprintable() and typed != word and typed in text:
            line = text.count("\n", 0, text.index(typed)) + 1
            return (
                f'{source}, line {line}: in "{printable(typed[:80])}", TOML reads a backslash and the next letter '
                "as one control character. Write paths with /."
            )
    return None


@lru_cache(maxsize=256)
def _warn_once(message: str) -> None:
    logging.getLogger("arena").warning("%s", message)


def _check_format(table: dict[str, Any], keep: bool) -> None:
    for key in [key for key in table if _plain(key) == "format"]:
        value = table[key] if keep else table.pop(key)
        if type(value) is int and value > FORMAT:
            reason = "the file is for a newer Card Arena. Upgrade to read it"
            raise _Refusal([key], f"format is above {FORMAT}: {reason}.")
        if isinstance(value, bool) or value not in (FORMAT, str(FORMAT)):
            raise _Refusal([key], f"this is not a format. Write format = {FORMAT}.")


def _plain(key: str) -> str:
    return re.sub(r"[-\s]+", "_", key.strip().lower())


def _respell(value: Any, annotation: Any, place: Place) -> Any:
    """`value` with its text stripped and its keys spelled as the model in `annotation` spells them."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int) and value.bit_length() > 512:
        raise _Refusal(place, "the number has too many digits.")
    if isinstance(value, list):
        return [_respell(item, annotation, [*place, index]) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    fields = _fields(annotation)
    table = {}
    for key, item in value.items():
        name, inner = key.strip(), None
        if fields is not None:
            if _plain(key) not in fields:
                raise _Refusal([*place, key], f"{quoted(key)} is not a key. {suggest(_plain(key)[:60], fields)}")
            name, inner = fields[_plain(key)]
        if name in table:
            raise _Refusal([*place, key], f"{quoted(key)} sets {quoted(name)} a second time. Keep one.")
        table[name] = _respell(item, inner, [*place, key])
    return table


def _fields(annotation: Any) -> dict[str, tuple[str, Any]] | None:
    """For a model, or a list or union with one: each accepted key's proper spelling and type."""
    if get_origin(annotation) is dict:
        return None
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return next(filter(None, map(_fields, get_args(annotation))), None)
    fields: dict[str, tuple[str, Any]] = {}
    for name, field in annotation.model_fields.items():
        alias = field.validation_alias or name
        keys = [str(key) for key in (alias.choices if isinstance(alias, AliasChoices) else [alias])]
        fields |= {_plain(key): (keys[0], field.annotation) for key in keys}
    return fields


def _validate(table: dict[str, Any], model: type[Model]) -> Model:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        place = first["loc"]
        if first["type"] == "missing":
            raise _Refusal(place[:-1], f"the key {quoted(place[-1])} is missing.") from None
        reason = " ".join(first["msg"].removeprefix("Value error, ").split()).removesuffix(".")
        if not place:
            raise _Refusal(place, f"{reason}.") from None
        key = _nearest_key(table, place)
        if first["type"] == "value_error":
            raise _Refusal(place, f"{key}: {reason}.") from None
        reason = re.sub(r"^(Input|Value|String|List|Tuple|Dictionary) ", "it ", reason).replace(" after validation", "")
        for theirs, ours in (("valid tuple", "list"), ("valid dictionary", "table"), ("valid integer", "whole number")):
            reason = reason.replace(theirs, ours)
        reason = reason.partition(", unable to")[0].replace("a valid ", "a ")
        raise _Refusal(place, f"{key} = {quoted(first['input'])} will not do: {reason}.") from None


def _nearest_key(value: Any, place: Place) -> str:
    """The innermost key of the file at `place`, which pydantic pads with indices and the names of union members."""
    key = place[0]
    for step in place:
        if isinstance(value, dict) and step in value:
            key, value = step, value[step]
    return quoted(str(key))[1:-1]


def _line_of(text: str, place: Place) -> int | None:
    """The line that sets the key at `place`, or the nearest enclosing key that can be found."""
    lines = [_plain(line) for line in text.split("\n")]
    found = None
    for key in (_plain(key) for key in place if isinstance(key, str)):
        pattern = re.compile(rf"""(?:^|[\[{{,.])_?["']?_?{re.escape(key)}_?["']?_?[=.\]]""")
        later = range((found or 1) - 1, len(lines))
        found = next((index + 1 for index in later if pattern.search(lines[index].partition("#")[0])), found)
    return found
