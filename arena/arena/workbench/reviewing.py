"""Why a bot loses: its costliest moves over a tournament, grouped by kind."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, Final, NamedTuple

from arena.workbench.move_values import Valued, value_move
from arena.workbench.seat_rows import GameOf, Record, picked
from arena_bots.house import MAX_SIMS
from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted
from arena_engine.records import Replay, replay
from arena_engine.rng import Rng
from arena_tournaments.model.keys import Key

MATCHES: Final = 40
SIMS: Final = 200
MOST_MATCHES: Final = 10_000
_EXAMPLES: Final = 3


@dataclass(frozen=True, eq=False)
class ReviewedMatch:
    """One seat of a match. `values` are by turn, for the moves with which `search` disagreed."""

    record: Record
    replay: Replay
    seat: int
    choices: int
    values: dict[int, Valued]


class Example(NamedTuple):
    match: ReviewedMatch
    turn: int

    @property
    def value(self) -> Valued:
        return self.match.values[self.turn]

    @property
    def note(self) -> str:
        return next((note.text for note in self.match.replay.notes if note.turn == self.turn), "")


class Habit(NamedTuple):
    """One kind of mistake. `cost` is the places that it loses in a match, and `error` is the 95% error of that."""

    kind: str
    times: int
    cost: float
    error: float | None
    examples: list[Example]


class GameReview(NamedTuple):
    """`faults` counts the seats that had one. Their moves count only up to it."""

    setup: Setup
    matches: int
    choices: int
    faults: int
    habits: list[Habit]


class Review:
    """Reads all the records, and keeps `matches` of the bot's in each game. `run` then values their moves."""

    def __init__(self, records: Iterable[Record], game_of: GameOf, bot: str, matches: int, sims: int) -> None:
        for flag, value, most in (("--matches", matches, MOST_MATCHES), ("--sims", sims, MAX_SIMS)):
            if type(value) is not int or not 1 <= value <= most:
                raise ArenaError(f"{flag} {quoted(value)}: give a whole number from 1 to {most:,}.")
        self.bot, self.sims, self._game_of = bot, sims, game_of
        self.games: list[GameReview] = []
        # Why a game is left out, for each that is.
        self.obstacles: list[str] = []
        self._chosen: dict[str, list[tuple[str, int, Record]]] = defaultdict(list)
        for record, rows in picked(records, game_of, bot):
            if obstacle := game_of(record).obstacle_for("search"):
                self.obstacles = list(dict.fromkeys([*self.obstacles, obstacle.partition(". ")[0] + "."]))
                continue
            # Match ids are random, so those with the greatest are a fair sample, and the same one every time.
            kept = self._chosen[f"{record['game']} {record['players']} {record['options']}"]
            for row in rows:
                (heapq.heappush if len(kept) < matches else heapq.heappushpop)(
                    kept, (row["match"], row["seat"], record)
                )
        if not self._chosen:
            raise ArenaError(f"There is nothing to review. {' '.join(self.obstacles)}")

    @property
    def size(self) -> int:
        return sum(map(len, self._chosen.values()))

    def run(self, on_match: Callable[[int], None] = lambda done: None) -> None:
        done = 0
        for chosen in self._chosen.values():
            matches = []
            for _, seat, record in sorted(chosen):
                matches.append(self._review(record, seat))
                on_match(done := done + 1)
            faults = sum(any(fault.seat == each.seat for fault in each.replay.faults) for each in matches)
            choices = sum(each.choices for each in matches)
            self.games.append(GameReview(matches[0].replay.setup, len(matches), choices, faults, _habits(matches)))

    def summary(self, link: Callable[[Example], str]) -> dict[str, Any]:
        """Flat lists, so that each makes a table."""
        habits = [(game.setup.game.id, habit) for game in self.games for habit in game.habits]
        return {
            "bot": self.bot,
            "sims": self.sims,
            "games": [
                {"game": setup.game.id, "players": setup.players, "options": setup.options, "matches": matches,
                 "moves": choices, "faults": faults}
                for setup, matches, choices, faults, _ in self.games
            ],
            "kinds": [
                {"game": game, "kind": kind, "times": times, "cost": round(cost, 3), "error": error and round(error, 3)}
                for game, (kind, times, cost, error, _) in habits
            ],
            "moves": [
                {"game": game, "kind": habit.kind, "match": each.match.record["match"], "seat": each.match.seat,
                 "turn": each.turn, "played": each.value.played, "better": each.value.better,
                 "cost": round(each.value.cost, 3), "error": round(each.value.error, 3), "note": each.note,
                 "link": link(each)}
                for game, habit in habits
                for each in habit.examples
            ],
        }  # fmt: skip

    def _review(self, record: Record, seat: int) -> ReviewedMatch:
        game = self._game_of(record)
        played, rng = replay(record, [game]), Rng(Key.new(f"{record['match']} {seat}").lineup_seed())
        # After a fault, the moves are a stand-in's.
        end = min((fault.turn for fault in played.faults if fault.seat == seat), default=len(played.turns))
        choices, values = 0, {}
        for number, (turn, state) in enumerate(zip(played.turns[:end], played.positions(), strict=False)):
            if turn.seat == seat and len(turn.legal) > 1:
                choices += 1
                if value := value_move(game, state, turn.move, self.sims, rng):
                    values[number] = value
        return ReviewedMatch(record, played, seat, choices, values)


def _habits(matches: Sequence[ReviewedMatch]) -> list[Habit]:
    """Costliest first. A move that proves better than `search`'s counts in the bot's favour, so noise cancels."""
    by_kind: dict[str, list[Example]] = defaultdict(list)
    for match in matches:
        for turn, value in match.values.items():
            by_kind[value.kind].append(Example(match, turn))
    habits = []
    for kind, moves in by_kind.items():
        costs = [sum(value.cost for value in match.values.values() if value.kind == kind) for match in matches]
        error = 1.96 * stdev(costs) / math.sqrt(len(costs)) if costs[1:] else None
        worst = heapq.nlargest(_EXAMPLES, moves, key=lambda each: each.value.cost)
        habits.append(Habit(kind, len(moves), fmean(costs), error, [each for each in worst if each.value.cost > 0]))
    return sorted((habit for habit in habits if habit.cost > 0), key=lambda habit: -habit.cost)
