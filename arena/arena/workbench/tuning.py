"""A search of a bot's parameters. Trials share their deals; the winner is then measured on others."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from arena.workbench.comparing import note_faults, only_setup, two_bots
from arena.workbench.search_space import Space
from arena_engine.errors import ArenaError, counted, quoted
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.deals import Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.params import params_text, tidy_params, values_of
from arena_tournaments.model.settings import TournamentSettings, limits_of
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.lead import Lead
from arena_tournaments.schedules.comparison import AgainstCopies
from arena_tournaments.schedules.schedule import SoFar
from arena_tournaments.workers.opening import open_workers
from arena_tournaments.workers.workers import Workers

if TYPE_CHECKING:
    import optuna

TRIALS: Final = 40
DEALS: Final = 200
MAX_TRIALS: Final = 10_000
# A trial can be dropped after each of these shares of its deals.
_STAGES: Final = (1 / 4, 1 / 2)
_FEWEST_DEALS: Final = 4
# It goes on only if it would be in this best part of the finished trials, as they stood then.
_KEPT_PERCENT: Final = 33.0
# The first trials are played in full, and some more are drawn at random before any is guided.
_WHOLE_TRIALS: Final = 3
_RANDOM_TRIALS: Final = 8
_HOPELESS_TRIALS: Final = 3
# The last measurement has this many times a trial's deals.
_FRESH_FACTOR: Final = 2


class _Staged(AgainstCopies):
    """Asks Optuna after each stage whether the rest is worth playing."""

    def __init__(self, trial: "optuna.Trial", *terms: Any) -> None:
        super().__init__(*terms)
        self._trial = trial

    def next_round(self, so_far: SoFar) -> Round:
        if played := self.lead.deals:
            self._trial.report(self.lead.score, played)
            if self._trial.should_prune():
                return []
        deals = self.plan.events[0].deals
        return self._up_to(next((end for share in _STAGES if (end := int(share * deals)) > played), deals), so_far)


@dataclass(frozen=True)
class Tried:
    number: int
    params: dict[str, Any]
    games: AgainstCopies

    @property
    def was_dropped(self) -> bool:
        return self.games.lead.deals < self.games.plan.events[0].deals

    def line(self) -> str:
        lead, faults = self.games.lead, self.games.new.faults.total()
        remarks = [f"dropped after {counted(lead.deals, 'deal')}"] if self.was_dropped else []
        remarks += [counted(faults, "fault")] if faults else []
        return printable(f"{self.number:4} {lead.elo:+5.0f}  {params_text(self.params)}  {', '.join(remarks)}".rstrip())

    def row(self) -> dict[str, Any]:
        lead = self.games.lead
        return {
            "trial": self.number, "params": self.params, "elo": round(lead.elo, 1), "error": round(lead.error, 1),
            "deals": lead.deals, "dropped": self.was_dropped, "faults": self.games.new.faults.total(),
        }  # fmt: skip


class Tuning:
    """`settings` holds one game and two bots, the one to tune first. Its `deals` are those of a whole trial."""

    def __init__(self, settings: TournamentSettings, space: Space, trials: int, data: Path) -> None:
        if type(trials) is not int or not 1 <= trials <= MAX_TRIALS:
            raise ArenaError(f"--trials {quoted(trials)}: give a whole number from 1 to {MAX_TRIALS:,}.")
        if settings.deals < _FEWEST_DEALS:
            raise ArenaError(f"--deals {settings.deals}: a trial needs at least {_FEWEST_DEALS}.")
        self._settings, self._space, self._trials, self._data = settings, space, trials, data
        self.setup = only_setup(settings)
        self.seed = settings.seed or secrets.token_hex(4)
        self._study = _new_study(self.seed)
        self.bot, self.opponent = two_bots(settings, self.setup)
        self.tried: list[Tried] = []
        # The winner, and the bot as it was given, on the fresh deals.
        self._fresh: list[AgainstCopies] = []

    def run(self, on_trial: Callable[[Tried], None] = lambda tried: None) -> None:
        with open_workers(self._settings.workers, self._settings.ray) as workers:
            for number in range(1, self._trials + 1):
                self.tried.append(self._try(number, workers))
                on_trial(self.tried[-1])
                if number == min(_HOPELESS_TRIALS, self._trials):
                    self._check_playable()
            deals = _FRESH_FACTOR * self._settings.deals
            for bot in (self._with(self.winner.params), self.bot):
                self._fresh.append(self._play(AgainstCopies, bot, deals, self._fresh_seed, workers))

    @property
    def winner(self) -> Tried:
        return max((each for each in self.tried if not each.was_dropped), key=lambda each: each.games.lead.score)

    def summary(self) -> dict[str, Any]:
        """What was not measured, because the search was stopped or the bot has no defaults, is null."""
        measured = self._fresh[0].lead if self._fresh else None
        gain, gain_error = self._gain() or (None, None)
        return {
            "best": self.winner.params,
            "bot": self._spec(self.winner.params),
            "elo": measured and round(measured.elo, 1),
            "error": measured and round(measured.error, 1),
            "gain": gain and round(gain, 1),
            "gain_error": gain_error and round(gain_error, 1),
            "fresh_deals": measured.deals if measured else 0,
            "search_elo": round(self.winner.games.lead.elo, 1),
            "against": self.opponent.name,
            "game": self.setup.game.id,
            "players": self.setup.players,
            "options": self.setup.options,
            "seed": self.seed,
            "trials": [each.row() for each in self.tried],
        }

    def verdict(self) -> str:
        winner, dropped = self.winner, sum(each.was_dropped for each in self.tried)
        lines = [f"Best of {counted(len(self.tried), 'trial')} ({dropped} dropped early): {params_text(winner.params)}"]
        if self._fresh:
            lead = self._fresh[0].lead
            against = f"{_elo(lead.elo, lead.error)} against {self.opponent.name}"
            lines.append(f"On {counted(lead.deals, 'fresh deal')} it is {against}.")
        if gain := self._gain():
            lines.append(f"That is {_elo(*gain)} over {self.bot.name} as it was given, on the same deals.")
        elif self._fresh[1:]:
            lines.append(f"No gain is given, since {self.bot.name} fails in every match without these parameters.")
        lines.append(f"In the search it had {winner.games.lead.elo:+.0f}, but the best of many tends to be too high.")
        if self.tried[1:] and len({tuple(each.games.lead.by_deal) for each in self.tried}) == 1:
            lines.append(f"Every trial had the same results. Does the bot read {', '.join(self._space)}?")
        return "\n".join(map(printable, lines))

    def note_faults(self) -> None:
        """Of the winner and its opponent, or failing that of the first trial that had one."""
        games = self._fresh[0] if self._fresh else self.winner.games
        seed = self._fresh_seed if self._fresh else self.seed
        note_faults(games, games.old, self._settings.bots[1], seed, self._data)
        if games.new.faults:
            note_faults(games, games.new, self._spec(self.winner.params), seed, self._data)
        elif faulty := next((each for each in self.tried if each.games.new.faults), None):
            note_faults(faulty.games, faulty.games.new, self._spec(faulty.params), self.seed, self._data)

    @property
    def _fresh_seed(self) -> str:
        return f"{self.seed}-fresh"

    def _try(self, number: int, workers: Workers) -> Tried:
        from optuna.trial import TrialState

        trial = self._study.ask()
        params = {name: values.suggest(name, trial) for name, values in self._space.items()}
        games = self._play(partial(_Staged, trial), self._with(params), self._settings.deals, self.seed, workers)
        tried = Tried(number, params, games)
        if tried.was_dropped:
            self._study.tell(trial, state=TrialState.PRUNED)
        else:
            self._study.tell(trial, games.lead.score)
        return tried

    def _play(
        self, schedule: Callable[..., AgainstCopies], bot: Entrant, deals: int, seed: str, workers: Workers
    ) -> AgainstCopies:
        lead = Lead(self.setup.sides, self.setup.game.drops_ties)
        games = schedule(bot, self.opponent, self.setup, lead, deals, limits_of(self._settings), Key.new(seed))
        # A job has its own processes, so the opponent cannot remember the deals from one trial to the next.
        drive(Job(games), workers)
        return games

    def _with(self, params: dict[str, Any]) -> Entrant:
        if not self.bot.is_program:
            return local_bots.checked_house_entrant(self._spec(params))
        text = self._all_params(params)
        name = self.bot.name.removesuffix(f":{self.bot.params}")
        return replace(self.bot, name=local_bots.with_params(name, text), params=text)

    def _spec(self, params: dict[str, Any]) -> str:
        """As `--bot` takes it."""
        given = self._settings.bots[0]
        stem = local_bots.split_params(given)[0] if self.bot.is_program else given.partition(":")[0]
        return local_bots.with_params(stem, self._all_params(params))

    def _all_params(self, params: dict[str, Any]) -> str:
        return tidy_params(params_text(values_of(self.bot.params) | params))

    def _gain(self) -> tuple[float, float] | None:
        if len(self._fresh) < 2 or _always_fails(self._fresh[1]):
            return None
        return self._fresh[0].lead.gain_over(self._fresh[1].lead)

    def _check_playable(self) -> None:
        games = self.tried[0].games
        if games.new.first_fault and all(_always_fails(each.games) for each in self.tried):
            _, fault = games.new.first_fault
            raise ArenaError(
                printable(f"{games.new.entrant.name} fails in every match: {fault.kind}: {fault.message}")
                + ". If a parameter has to be a whole number, write its range like 1..5:int."
            )


def _always_fails(games: AgainstCopies) -> bool:
    return games.new.faults.total() >= games.lead.deals * games.setup.players


def _elo(elo: float, error: float) -> str:
    return f"{round(elo):+} ± {error:.0f} Elo"


def _new_study(seed: str) -> "optuna.Study":
    try:
        import optuna
    except ModuleNotFoundError:
        raise ArenaError("Tuning needs Optuna. Run `pip install '.[tune]'` in your clone of Card Arena.") from None
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=Key.new(seed).lineup_seed() % 2**32),
        pruner=optuna.pruners.PercentilePruner(_KEPT_PERCENT, n_startup_trials=_WHOLE_TRIALS),
    )
