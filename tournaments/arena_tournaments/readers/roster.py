"""A class list, as Canvas, Moodle or a spreadsheet saves it."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Final, NamedTuple

from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.text import is_name
from arena_tournaments.readers.sheet import find_header, read_columns

MAX_PEOPLE: Final = 5000
MAX_BYTES: Final = 3 << 20
MAX_CELL: Final = 254

# Each role's usual headers, best first. Canvas calls one number "ID" in its gradebook and "canvas_user_id" elsewhere.
_HEADERS: Final = {
    "id": "id,canvas_user_id,id number,idnumber,student id,student_id,student number,sis user id,user_id,username",
    "name": "name,full name,student name,student",
    "email": "email,email address,e-mail,e-mail address,mail,sis login id,login_id",
    "team": "team,team name,group,group name,group_name,groups",
}
_NAME_PARTS: Final = ("first name,firstname,given name", "last name,lastname,surname,family name")
# Canvas puts these among the students of its gradebook.
_NOT_PEOPLE: Final = ("points possible", "student, test", "test student")
_TOTALS: Final = ("total", "totals", "grand total", "sum")


class Listed(NamedTuple):
    """One person of a list. `team` is empty if the list gives them none."""

    line: int
    id: str
    name: str
    email: str
    team: str


def read_roster(text: str, source: str, columns: Mapping[str, str]) -> list[Listed]:
    """`columns` has the header of each role that is not to be guessed. Someone with no id goes by their address."""
    for role in columns:
        if role not in _HEADERS:
            raise ArenaError(f"--column: {quoted(role)} is not a role. {suggest(role, _HEADERS)}")
    given = {role: header.strip().lower() for role, header in columns.items()}
    present = _header_names(text, source, list(given.values()))

    def first_of(headers: str) -> str:
        return next((header for header in headers.split(",") if header in present), "")

    headers = [given.get(role) or first_of(usual) for role, usual in _HEADERS.items()] + [*map(first_of, _NAME_PARTS)]
    wanted = list(dict.fromkeys(filter(None, headers)))
    people: dict[str, Listed] = {}
    for line, cells in read_columns(text, source, wanted, (), MAX_PEOPLE):
        row = {header: _tidy(cell or "") for header, cell in zip(wanted, cells, strict=True)}
        id, name, email, team, *parts = (row.get(header, "") for header in headers)
        name = name or " ".join(filter(None, parts))
        is_total = "@" not in email and (name or id).lower().removesuffix(":") in _TOTALS
        if is_total or name.lower() in _NOT_PEOPLE or not (id or name or email):
            continue
        id = id or email.lower() or ("" if headers[0] or headers[2] else name)
        if not id:
            raise ArenaError(f"{source}, line {line}: {quoted(name)} has neither an id nor an address. Give them one.")
        person = Listed(line, id, name or id, email if "@" in email else "", team)
        _check(person, people.setdefault(id.casefold(), person), source)
    if not people:
        raise ArenaError(f"{source}: there is nobody under the header.")
    return list(people.values())


def _header_names(text: str, source: str, given: list[str]) -> list[str]:
    if given:
        return find_header(text, source, given).names
    found, start = [], text[:100_000].lower()
    for usual in (_HEADERS["id"], _HEADERS["email"], _HEADERS["name"], *_NAME_PARTS):
        for header in (header for header in usual.split(",") if header in start):
            with suppress(ArenaError):
                found.append(find_header(text[:100_000], source, [header]))
    if not found:
        raise ArenaError(
            f"{source}: {'no header names an id, a name or an address' if text.strip() else 'the file is empty'}. "
            "Name the columns id, name, email and team, or say which is which, like --column id=Number."
        )
    return min(found, key=lambda header: header.line).names


def _tidy(cell: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(cell.replace("\u200b", "").split()))
    # Our own lists mark such cells as text, and they come back with the teams changed. 't Hooft keeps his.
    text = re.sub(r"^'(?=[=+@-]|.*\d|(?i:true|false)$)", "", text)
    # A program that takes ids or teams for numbers may write 1001 as 1,001, and 12 as 12.0.
    if grouped := re.fullmatch(r"[1-9]\d{0,2}([,. '])\d{3}(\1\d{3})*", text):
        return text.replace(grouped[1], "")
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def _check(person: Listed, first: Listed, source: str) -> None:
    """`first` is the earliest row with that id. A row that only repeats it does no harm."""
    where = f"{source}, line {person.line}"
    for cell in (person.id, person.name, person.email):
        if cell and (len(cell) > MAX_CELL or not is_name(cell.replace("/", "-"))):
            raise ArenaError(f"{where}: {quoted(cell)} must be 1 to {MAX_CELL} printable characters.")
    if not any(map(str.isalnum, person.id)):
        raise ArenaError(f"{where}: {quoted(person.id)} is not an id. Remove the line, or give it one.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id, re.IGNORECASE):
        raise ArenaError(f"{where}: a spreadsheet has rounded the id to {person.id}. Format that column as text.")
    if person[2:] != first[2:]:
        raise ArenaError(f"{where}: the id {quoted(person.id)} is on line {first.line} too, with other details.")
