"""One match in play."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from arena_bots.house import house_bot
from arena_engine import Setup, View
from arena_engine.records import ranks_after_faults
from arena_engine.rng import Rng
from arena_tournaments import replays
from arena_tournaments.blocks import Deal, Effort, PlayedMatch
from arena_tournaments.faults import Failure, Fault, FaultKind, Reply
from arena_tournaments.keys import Key


class House(NamedTuple):
    """A house bot, ready for one game."""

    choose: Callable[[View, list[int], Rng], int]
    reads_view: bool
    effort: Effort

    @classmethod
    def of(cls, spec: str, setup: Setup) -> "House":
        bot = house_bot(spec)
        return cls(bot.policy(setup.game.id), bot.reads_view, Effort())


class Match:
    """Plays forced moves and house bots' moves itself, and stops whenever another bot has to be asked."""

    def __init__(
        self, setup: Setup, key: Key, deal: Deal, rotation: int, seed: int, house: dict[int, House], stand_in: House
    ) -> None:
        self.deal = deal
        self.rotation = rotation
        self.seats = deal.rotated(rotation)
        self.state = setup.new_game(seed)
        self.moves: list[int] = []
        self.faults: list[Fault] = []
        # The seat that has to be asked, with its legal moves.
        self.seat = 0
        self.legal: list[int] = []
        self._setup = setup
        self._key = key
        self._stand_in = stand_in
        self._house = [self._seated(house[bot], seat) if bot in house else None for seat, bot in enumerate(self.seats)]

    def advance(self, until: float) -> bool:
        """Plays on; false if it paused because `perf_counter()` passed `until`."""
        state, house, remember = self.state, self._house, self.moves.append
        while not state.is_over():
            legal = state.legal_moves()
            if len(legal) == 1:
                move = legal[0]
            else:
                seat = state.seat()
                seated = house[seat]
                if seated is None:
                    self.seat, self.legal = seat, legal
                    return True
                choose, reads_view, effort, rng = seated
                if reads_view:
                    began = perf_counter()
                    if began > until:
                        return False
                    move = choose(state.view(seat), legal, rng)
                    effort.seconds += perf_counter() - began
                else:
                    move = choose(None, legal, rng)  # type: ignore[arg-type]
                effort.moves += 1
            state.apply(move)
            remember(move)
        return True

    def reply(self, reply: Reply) -> Failure | None:
        """Plays the asked seat's move, or charges it the failure, which is then returned."""
        if not isinstance(reply, Failure):
            if reply in self.legal:
                self.state.apply(reply)
                self.moves.append(reply)
                return None
            reply = Failure(FaultKind.ILLEGAL, f"played {self._describe(reply)}")
        self.faults.append(Fault(self.seat, len(self.moves), reply.kind.value, reply.message))
        self._house[self.seat] = self._seated(self._stand_in, self.seat)
        return reply

    def played(self) -> PlayedMatch:
        ranks = self.state.ranks()
        if self.faults:
            ranks = ranks_after_faults(ranks, self._setup.sides, [fault.seat for fault in self.faults])
        replay = replays.pack(self.state.shuffles(), self.moves)
        return PlayedMatch(self.deal.number, self.rotation, self.seats, self.state.scores(), ranks, self.faults, replay)

    def _seated(self, bot: House, seat: int) -> tuple[Callable[[View, list[int], Rng], int], bool, Effort, Rng]:
        return *bot, Rng(self._key.house_seed(self.deal.number, self.rotation, seat))

    def _describe(self, move: int) -> str:
        game = self._setup.game
        try:
            return f'"{game.move_name(move)}", which was not a legal move'
        except ValueError:
            return f"{move}, which is not a move of {game.id}"
