"""What one cell of a results file says: a rank, a score, or who won."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.readers.result_rows import cleaned

# A comma is a decimal mark unless it could as well be a thousands separator.
_NUMBER: Final = r"\d{1,18}(?:\.\d*|,\d\d?|,\d{4,})?(?:e[-+]?\d\d?)?"
_RANK: Final = re.compile(rf"(?:[=+#]|t-?)?({_NUMBER}) ?(?:st|nd|rd|th|=)?", re.ASCII)
_SCORE: Final = re.compile(rf"[-+]?(?:{_NUMBER}|\.\d+|0,\d+)", re.ASCII)
_TWO_SCORES: Final = re.compile(r"(.+?) ?[-:] ?(.+)")
_SIGNS: Final = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2014": "-", "\u00bd": ".5"})
_DRAW: Final = re.compile(r"(draw|drawn|tie|tied)\b.*|[dx=]")
# What a result says of the first of two players, as that player's rank beside an opponent's 1.
_FIRSTS_RANK: Final = {"w": 0, "win": 0, "won": 0, "l": 2, "loss": 2, "lose": 2, "lost": 2}


@lru_cache(4096)
def rank_in(cell: str) -> float:
    text = cleaned(cell, "rank")
    if (found := _RANK.fullmatch(text.lower())) is None:
        raise ArenaError(f"the rank {quoted(text)} is not a place. Write 1 for the best, and equal numbers for a tie.")
    return float(found[1].replace(",", "."))


@lru_cache(4096)
def score_in(cell: str) -> float:
    text = cleaned(cell, "score")
    if (score := _score(text)) is None:
        raise ArenaError(f"the score {quoted(text)} is not a plain number. Write it like 12, -3 or 1500.5.")
    return score


def plain(name: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def ranks_by_winner(cell: str, header: str, bots: Sequence[str], columns: Sequence[str], sign: int) -> list[float]:
    """`cell` stands under `header`, and `bots` under `columns`. A score times `sign` is a rank."""
    text = cleaned(cell, header).casefold()
    # Under "winner", 1 is the first player. Under "result" it is that player's points, and 0 has a meaning too.
    names_winner = plain(header).startswith("win")
    for names in (
        [cleaned(bot, "bot").casefold() for bot in bots],
        [str(number) for number in range(1, len(bots) + 1)] if names_winner else [],
    ):
        if text in names:
            return [float(seat != names.index(text)) for seat in range(len(bots))]
    if _DRAW.fullmatch(text):
        return [0.0] * len(bots)
    if named := _columns_called(text, columns, by_initial=names_winner or text not in _FIRSTS_RANK):
        return [float(seat not in named) for seat in range(len(bots))]
    if len(bots) == 2:
        if text in _FIRSTS_RANK:
            return [_FIRSTS_RANK[text], 1]
        if not names_winner and (points := _score(text)) in (0, 0.5, 1):
            return [-points, points - 1]
        if both := _TWO_SCORES.fullmatch(text.translate(_SIGNS)):
            scores = [_score(each) for each in both.groups()]
            if None not in scores:
                return [sign * (score or 0) for score in scores]
    raise ArenaError(
        f'{quoted(cell.strip())} does not say who won. Write {", ".join(quoted(bot) for bot in bots[:4])} or "draw".'
    )


def _score(text: str) -> float | None:
    text = text.lower().translate(_SIGNS).replace("1/2", ".5")
    return float(text.replace(",", ".")) if _SCORE.fullmatch(text) else None


def _columns_called(text: str, columns: Sequence[str], by_initial: bool) -> list[int]:
    """The one column that `text` names, if there is one: `home_team` is also `home` and `h`, and `model_a` is `a`."""
    words = [[*re.findall(r"[^\W_]+", column), plain(column)] for column in columns]
    for calls in (words, [[column[:1]] for column in columns] if by_initial else []):
        named = [seat for seat, own in enumerate(calls) if plain(text) in own and not plain(text).isdigit()]
        if len(named) == 1:
            return named
    return []
