"""A short trial of one bot: does it start, and play each game that it claims without a fault?"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from arena_engine import Setup
from arena_tournaments.blocks import Block, BlockResult, Effort, PlayedMatch, TimeLimits
from arena_tournaments.dispatch.planned import PlannedJob
from arena_tournaments.entrants import Entrant, house_entrant
from arena_tournaments.faults import Fault, last_words
from arena_tournaments.keys import Key
from arena_tournaments.plan import plan_one_against_copies
from arena_tournaments.sandbox import Sandbox
from arena_tournaments.store.recorder import capped_log

_BOT, _OPPONENT = 1, 2


@dataclass
class GameReport:
    setup: Setup
    matches: int = 0
    effort: Effort = field(default_factory=Effort)
    # The first match in which the bot faulted.
    faulty: PlayedMatch | None = None

    @property
    def fault(self) -> Fault | None:
        return self.faulty.faults[0] if self.faulty else None


class Trial:
    """Give `job` to a dispatcher; when it is finished, the other attributes are the report."""

    def __init__(
        self,
        bot: Entrant,
        setups: Sequence[Setup],
        limits: TimeLimits,
        sandbox: Sandbox | None,
        deals: int = 1,
        stop_at_fault: bool = True,
    ) -> None:
        self.reports: dict[int, GameReport] = {}
        self.output = ""
        # The games that it claims in its bot.toml and its hello together; none means all.
        self.games = bot.games
        self.start_seconds = 0.0
        self._stop_at_fault = stop_at_fault
        self._offered = [setup.game.id for setup in setups]
        self._trouble = ""
        setups = [setup for setup in setups if bot.plays(setup.game.id)]
        opponent = replace(house_entrant("random"), id=_OPPONENT)
        plan = plan_one_against_copies(replace(bot, id=_BOT), opponent, setups, deals, limits, Key.new())
        self.job = PlannedJob(plan, self, sandbox)
        self.job.rank = 0
        # One worker at a time, so that the bot is not started on each of them.
        self.job.most_in_play = 1

    def reason(self) -> str:
        """Why the bot fails, or nothing."""
        for report in self.reports.values():
            if fault := report.fault:
                return f"{fault.kind} in {report.setup.game.id}, at move {fault.turn + 1}: {fault.message}"
        if self._trouble:
            return f"the arena failed to play the trial, through no fault of the bot's: {self._trouble}"
        if not self.reports:
            return f"it plays {', '.join(self.games)}, and none of {', '.join(self._offered)}"
        return ""

    def keep(self, block: Block, result: BlockResult) -> None:
        self.output = capped_log(self.output + result.output.get(_BOT, ""))
        self.start_seconds = self.start_seconds or result.start_seconds
        if said := result.claims.get(_BOT):
            self.games = tuple(game for game in said if game in self.games) or said
            if block.setup.game.id not in said:
                return
        report = self.reports.setdefault(block.event, GameReport(block.setup))
        effort = result.effort.get(_BOT, Effort())
        report.matches += len(result.matches)
        report.effort = Effort(report.effort.seconds + effort.seconds, report.effort.moves + effort.moves)
        # A forfeit only follows from an earlier fault, which is the one to show.
        faulty = [match for match in result.matches if match.faults]
        report.faulty = report.faulty or min(faulty, key=lambda match: match.faults[0].kind == "forfeit", default=None)
        if _BOT in result.suspended or (report.faulty and self._stop_at_fault):
            self.job.stop()

    def void(self, event: int, deal: int, reason: str) -> None:
        self._trouble = last_words(reason)
        self.job.stop()
