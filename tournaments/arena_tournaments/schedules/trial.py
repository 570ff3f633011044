"""A short trial of one bot: does it start, and play each game that it claims without a fault?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from arena_engine import Setup
from arena_engine.games import GAMES
from arena_protocol.phrases import CANNOT_READ
from arena_tournaments.model.deals import Fixture, Round
from arena_tournaments.model.entrants import Entrant, house_entrant
from arena_tournaments.model.faults import Fault, FaultKind
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, Effort, PlayedMatch
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.schedules.planning import plan_one_against_copies
from arena_tournaments.schedules.schedule import Schedule, SoFar
from arena_tournaments.store.recorder import capped_log

_BOT, _OPPONENT = 1, 2


@dataclass
class GameReport:
    setup: Setup
    matches: int = 0
    effort: Effort = field(default_factory=Effort)
    play_seconds: float = 0.0
    # The first match in which the bot faulted, and what the bot printed in that match's block.
    faulty: PlayedMatch | None = None
    output: str = ""

    @property
    def fault(self) -> Fault | None:
        return self.faulty.faults[0] if self.faulty else None


class Trial(Schedule):
    """When its job is finished, its attributes are the report.

    A game ends at its first fault, or once it has taken `seconds_each`. With `stop_at_fault`, a fault ends them all.
    """

    is_urgent = True

    def __init__(
        self,
        bot: Entrant,
        setups: Sequence[Setup],
        limits: TimeLimits,
        deals: int = 1,
        stop_at_fault: bool = True,
        seconds_each: float = math.inf,
        seed: str | None = None,
    ) -> None:
        self.reports: dict[int, GameReport] = {}
        self.output = ""
        # The games that it claims in its bot.toml and its hello together; none means all.
        self.games = bot.games
        self.start_seconds = 0.0
        self._stop_at_fault = stop_at_fault
        self._seconds_each = seconds_each
        self._offered = [setup.game.id for setup in setups]
        # By game: why a bot that names no games sits it out.
        self.unreadable: dict[str, str] = {}
        # Events that have shown enough.
        self._settled: set[int] = set()
        setups = [setup for setup in setups if not bot.games or bot.plays(setup.game.id)]
        opponent = replace(house_entrant("random"), id=_OPPONENT)
        super().__init__(plan_one_against_copies(replace(bot, id=_BOT), opponent, setups, deals, limits, Key.new(seed)))

    def next_round(self, so_far: SoFar) -> Round:
        """One block at a time, so that the bot is not started on several workers at once."""
        for event in self.plan.events:
            first = so_far.next_deal(event)
            if event.id not in self._settled and first < event.deals:
                deals = min(event.deals - first, so_far.block_size(event, (_BOT,)))
                return [Fixture(event.id, (_BOT,), first, deals, first)]
        return []

    def proven_games(self) -> tuple[str, ...]:
        """What a server keeps: the games that it names, or else the five and each general one that it has played."""
        general = [report.setup.game.id for report in self.reports.values() if report.setup.game.is_general]
        return self.games or ((*GAMES, *general) if general else ())

    def reason(self) -> str:
        """Why the bot fails, or nothing."""
        for report in self.reports.values():
            if fault := report.fault:
                where = (
                    "" if fault.kind == FaultKind.NO_START else f" in {report.setup.game.id}, at move {fault.turn + 1}"
                )
                return f"{fault.kind}{where}: {fault.message}"
        if not self.reports and self.unreadable:
            return f"it {next(iter(self.unreadable.values()))}"
        if not self.reports:
            return f"it plays {', '.join(self.games)}, and none of {', '.join(self._offered)}"
        return ""

    def observe(self, block: Block, result: BlockResult) -> bool:
        self.output = capped_log(self.output + result.output.get(_BOT, ""))
        self.start_seconds = self.start_seconds or result.start_seconds
        if said := result.claims.get(_BOT):
            self.games = tuple(game for game in said if game in self.games) or said
            if block.setup.game.id not in said:
                self._settled.add(block.event)
                return True
        elif len(self.plan.events) > 1 and not self.games and (obstacle := _obstacle_in(block, result)):
            self.unreadable[block.setup.game.id] = obstacle
            self.reports.pop(block.event, None)
            self._settled.add(block.event)
            return True
        report = self.reports.setdefault(block.event, GameReport(block.setup))
        effort = result.effort.get(_BOT, Effort())
        report.matches += len(result.matches)
        report.effort = Effort(report.effort.seconds + effort.seconds, report.effort.moves + effort.moves)
        report.play_seconds += result.play_seconds
        # A forfeit only follows from an earlier fault, which is the one to show.
        if faulty := [match for match in result.matches if match.faults]:
            report.faulty = min(faulty, key=lambda match: match.faults[0].kind == "forfeit")
            report.output = result.output.get(_BOT, "")
        if faulty or report.play_seconds > self._seconds_each:
            self._settled.add(block.event)
        return _BOT not in result.suspended and not (report.faulty and self._stop_at_fault)


def _obstacle_in(block: Block, result: BlockResult) -> str:
    said = (fault.message for match in result.matches for fault in match.faults if block.setup.game.is_general)
    return next((message for message in said if message.startswith(CANNOT_READ)), "")
