"""The values that `tune` may give each parameter."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.model.params import CLOCK, NAME, params_text, values_of

if TYPE_CHECKING:
    from optuna import Trial

_NUMBER: Final = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,2})?)\s*"
_RANGE: Final = re.compile(rf"{_NUMBER}\.\.(?!\.){_NUMBER}((?::\s*(?:int|log)\s*)*)", re.ASCII | re.IGNORECASE)
_FORMS: Final = "Write it like greed=0..1, depth=1..5:int, rate=0.001..1:log or style=shy,bold."
# Values are rounded to this many digits of their range, since they become part of a name.
_DIGITS: Final = 3


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    is_whole: bool = False
    is_log: bool = False

    def suggest(self, name: str, trial: "Trial") -> float:
        if self.is_whole:
            return trial.suggest_int(name, int(self.low), int(self.high), log=self.is_log)
        value = trial.suggest_float(name, self.low, self.high, log=self.is_log)
        scale = min(value, self.high - self.low) if self.is_log else self.high - self.low
        return min(self.high, max(self.low, round(value, _DIGITS - math.floor(math.log10(scale)))))


@dataclass(frozen=True)
class Choices:
    values: Sequence[Any]

    def suggest(self, name: str, trial: "Trial") -> Any:
        # By their places, since Optuna takes no lists as choices and cannot tell 1 from true.
        return self.values[trial.suggest_categorical(name, range(len(self.values)))]


Space = Mapping[str, Range | Choices]


def split_flags(flags: Iterable[str]) -> dict[str, str]:
    """`--param NAME=VALUES` flags as a table."""
    found: dict[str, str] = {}
    for flag in flags:
        if not (name := NAME.match(flag)):
            raise ArenaError(f"--param {quoted(flag)} has no name. {_FORMS}")
        if name[1] in found:
            raise ArenaError(f"--param {name[1]} is given twice.")
        found[name[1]] = flag[name.end() :]
    return found


def space_of(params: Mapping[str, object]) -> Space:
    """Each is a flag's text, a pair of ends, a `range` or a list of choices."""
    if not params:
        raise ArenaError(f"There is no parameter to tune. {_FORMS}")
    for name in params:
        if not NAME.fullmatch(f"{name}=") or name.replace("-", "_") in CLOCK:
            raise ArenaError(f"{quoted(name)} cannot be tuned. Name one of the bot's own parameters.")
    return {name: _checked(name, given) for name, given in params.items()}


def _checked(name: str, given: object) -> Range | Choices:
    found, where = _read(given), f"The parameter {name}, {quoted(given)},"
    if found is None:
        raise ArenaError(f"{where} is neither a range nor two or more choices. {_FORMS}")
    if isinstance(found, Range):
        if not -math.inf < found.low < found.high < math.inf:
            raise ArenaError(f"{where} needs two finite ends, the lower one first.")
        if found.is_whole and (found.low % 1 or found.high % 1):
            raise ArenaError(f"{where} needs whole numbers at both ends.")
        if found.is_log and found.low <= 0:
            raise ArenaError(f"{where} has to start above 0 to be searched on a log scale.")
    return found


def _read(given: object) -> Range | Choices | None:
    match given:
        case str() if ends := _RANGE.fullmatch(given):
            return Range(float(ends[1]), float(ends[2]), "int" in ends[3].lower(), "log" in ends[3].lower())
        case str() if ".." not in given.replace("../", ""):
            return _read([values_of(f"x={word}")["x"] for word in given.split(",") if word.strip()])
        case tuple((int() | float() as low, int() | float() as high)):
            return Range(float(low), float(high))
        case range(start=start, stop=stop, step=1):
            return Range(start, stop - 1, is_whole=True)
        case list() | range() if len(given) > 1:
            return Choices([values_of(params_text({"x": value}))["x"] for value in given])
    return None
