"""Finds the line of a bot's own source that a compiler or a traceback blames."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Final, NamedTuple

from arena_tournaments.bot_files.languages import language_of

_AROUND: Final = 2
_LONGEST_LINE: Final = 300
# `File "/bot/fox.py", line 7` in Python, and `fox.cpp:7` or `(Bot.java:7)` in the others.
_PLACE: Final = re.compile(r'File "([^"\n]{1,500})", line (\d{1,7})|(?<![\w.-])([\w.-]{1,100}\.\w{1,4}):(\d{1,7})')


class BlamedLine(NamedTuple):
    file: str
    number: int
    # It and its neighbours, by number.
    excerpt: dict[int, str]


def blamed_line(reason: str, output: str, files: Mapping[str, str | None]) -> BlamedLine | None:
    own = {PurePosixPath(name).name: name for name, text in files.items() if text is not None}
    if len(own) == 1 and (language := language_of(only := next(iter(own)))) and language.is_built:
        own[language.file_name] = own[only]  # A build gives the source this name.
    for text in (reason, output):
        # Python names the innermost call last, and the other languages name it first.
        first_traceback = re.split(r"(?m)(?<=\S)\n(?=Traceback \(most)", text[text.find("Traceback (most") :])[0]
        places = [(path, line) for path, line, _, _ in _PLACE.findall(first_traceback) if path][::-1]
        places += [(path or name, line or other) for path, line, name, other in _PLACE.findall(text)]
        for path, line in places:
            name = own.get(PurePosixPath(path).name, "")
            lines, number = (files.get(name) or "").split("\n"), int(line)
            if name and "-packages/" not in path and 1 <= number <= len(lines):
                shown = range(max(1, number - _AROUND), min(len(lines), number + _AROUND) + 1)
                return BlamedLine(name, number, {each: lines[each - 1][:_LONGEST_LINE] for each in shown})
    return None
