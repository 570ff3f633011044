"""Results as JSON: our own records, objects with lists of players and ranks, or objects that are like a CSV's rows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any, Final

from arena_engine.errors import ArenaError, quoted
from arena_engine.games import find_game
from arena_tournaments.readers.records import json_values
from arena_tournaments.readers.result_cells import rank_in, ranks_by_winner, score_in
from arena_tournaments.readers.result_columns import Given, Unclear, layout_of
from arena_tournaments.readers.result_rows import Gathered, Row, Seat
from arena_tournaments.readers.results_csv import add_rows, left_out, unclear

_USUAL: Final = {
    "bot": ("bots", "players", "agents", "names", "participants", "teams", "models", "results"),
    "rank": ("ranks", "places", "placements", "rank"),
    "score": ("scores", "points", "rewards", "score"),
    "winner": ("winner",),
    "deal": ("deal",),
    "game": ("game",),
}

Entry = dict[str, Any]


def is_json(text: str) -> bool:
    return "".join(text[:10_000].split()).startswith(("{", "[{", "[]"))


def add_json(gathered: Gathered, text: str, source: str, given: Given, lower_wins: bool) -> list[str]:
    """Gives notes on how it was read. The first object decides that."""
    rest = _entries(text, source)
    if not (first := next(rest, None)):
        return []
    entries, (line, sample) = chain([first], rest), first
    try:
        if keys := _keys_of_lists(sample, given):
            return _add_lists(gathered, source, entries, keys, given, lower_wins)
        layout = layout_of(list(sample), given, lower_wins)
        rows = ((line, {key: _text(entry.get(key)) for key in layout.headers}) for line, entry in entries)
        return add_rows(gathered, source, layout, rows)
    except Unclear as error:
        raise unclear(f"{source}, line {line}: the keys", list(sample), error) from None


def _entries(text: str, source: str) -> Iterator[tuple[int, Entry]]:
    for line, value in json_values(source, 1, text):
        for entry in value if isinstance(value, list) else [value]:
            if not isinstance(entry, dict):
                raise ArenaError(f"{source}, line {line}: {quoted(entry)} is not an object with a match's result.")
            yield line, _in_lower_case(entry)


def _in_lower_case(entry: Entry) -> Entry:
    return {key.strip().lower(): value for key, value in entry.items()}


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _keys_of_lists(sample: Entry, given: Given) -> dict[str, str]:
    """The key for each role, if a match is an object that lists its players. Otherwise empty."""
    keys = {}
    for role, usual in _USUAL.items():
        kinds: Any = {"bot": list, "rank": list | dict, "score": list | dict, "game": str}.get(role, object)
        fitting = (key for key in given.get(role, usual) if key in sample and isinstance(sample[key], kinds))
        keys[role] = next(fitting, "")
    if "score" in given and keys["score"]:
        keys["rank"] = ""
    by_name = isinstance(sample.get(keys["rank"] or keys["score"]), dict)
    return keys if keys["bot"] or by_name else {}


def _add_lists(
    gathered: Gathered,
    source: str,
    entries: Iterator[tuple[int, Entry]],
    keys: Mapping[str, str],
    given: Given,
    lower_wins: bool,
) -> list[str]:
    unplayed = 0
    for line, entry in entries:
        try:
            seats = _seats(entry, keys, given, lower_wins)
        except Unclear:
            raise
        except ArenaError as error:
            raise ArenaError(f"{source}, line {line}: {error}") from None
        if seats:
            game = _text(entry.get(keys["game"])) if keys["game"] else None
            gathered.add(source, Row(line, seats, None, _text(entry.get(keys["deal"])), game))
        else:
            unplayed += 1
    by_score = keys["score"] and not keys["rank"] and not lower_wins
    notes = ("The higher score wins; --lower-wins turns that round." if by_score else "", left_out(unplayed, source))
    return [note for note in notes if note]


def _seats(entry: Entry, keys: Mapping[str, str], given: Given, lower_wins: bool) -> list[Seat]:
    """Empty for a match that has no result yet."""
    sign, key = 1 if lower_wins else -1, keys["rank"] or keys["score"]
    players, results = entry.get(keys["bot"]), entry.get(key)
    if isinstance(results, dict):
        players, results = list(results), list(results.values())
    if not isinstance(players, list) or len(players) < 2:
        raise ArenaError(f"{quoted(keys['bot'] or key)} must list two or more players.")
    if all(isinstance(player, dict) for player in players):
        return [_seat_of(_in_lower_case(player), given, lower_wins) for player in players]
    if any(isinstance(player, list | dict) for player in players):
        raise ArenaError(f"{quoted(keys['bot'])} must be a list of names.")
    bots = _labels([*map(_text, players)], entry.get("versions"))
    if key and results is None:
        return []
    if key:
        if not isinstance(results, list) or len(results) != len(bots):
            raise ArenaError(f"{quoted(key)} must have a number for each of the {len(bots)} players.")
        ranks = [rank_in(_text(each)) if keys["rank"] else sign * score_in(_text(each)) for each in results]
    elif keys["winner"]:
        # A number could count the players from 0 or from 1, so only a name will do.
        ranks = ranks_by_winner(_named(entry.get(keys["winner"]), bots), keys["winner"], bots, [], sign)
    else:
        raise Unclear("Say which has the result, with --column rank=KEY, score=KEY or winner=KEY.")
    return list(map(Seat, bots, ranks, _sides(entry, len(bots))))


def _named(winner: object, bots: list[str]) -> str:
    if _text(winner).strip().isdigit() and _text(winner) not in bots:
        raise ArenaError(f'the winner {quoted(winner)} is not one of the players. Write a name, or "draw".')
    return _text(winner)


def _seat_of(player: Entry, given: Given, lower_wins: bool) -> Seat:
    """From an object such as {"name": "ann", "rank": 1}."""
    own = {role: given[role] for role in ("bot", "rank", "score") if role in given and given[role][0] in player}
    layout = layout_of(list(player), own, lower_wins)
    row = layout.row(0, {key: _text(player[key]) for key in layout.headers})
    if not row or len(row.seats) != 1:
        raise ArenaError(f"{quoted(player)} is not one player's result.")
    return row.seats[0]


def _labels(bots: list[str], versions: object) -> list[str]:
    if not isinstance(versions, list) or len(versions) != len(bots):
        return bots
    return [bot if version is None else f"{bot} v{version}" for bot, version in zip(bots, versions, strict=True)]


def _sides(entry: Entry, players: int) -> list[str]:
    """One of our own records says who are partners: outright, or in the five games by its options."""
    if isinstance(sides := entry.get("sides"), list) and len(sides) == players:
        return [*map(str, sides)]
    if isinstance(options := entry.get("options"), dict) and options:
        with suppress(ArenaError):
            return [*map(str, find_game(_text(entry.get("game"))).setup(players, options).sides)]
    return [""] * players
