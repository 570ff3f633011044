"""One match in play."""

from time import perf_counter
from typing import NamedTuple

from arena_bots.house import house_bot
from arena_engine import IllegalMove, Setup, State
from arena_engine.fast.playthrough import Playthrough
from arena_engine.general.state import GeneralState
from arena_engine.records import ranks_after_faults
from arena_engine.rng import Rng
from arena_engine.search import Policy
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.faults import Failure, Fault, FaultKind, Reply
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import Effort, PlayedMatch, pack_replay, pack_transcript
from arena_tournaments.model.notes import MatchNote, Note
from arena_tournaments.referee.pauses import SHORTEST_PAUSE, pauses_in_last


class House(NamedTuple):
    """A house bot, ready for one game. `random` has no policy here, since the engine makes its moves faster."""

    choose: Policy | None
    effort: Effort

    @classmethod
    def of(cls, spec: str, setup: Setup) -> "House":
        bot = house_bot(spec)
        return cls(None if bot.name == "random" else bot.policy(setup.game), Effort())

    @classmethod
    def stand_in(cls, setup: Setup) -> "House":
        return cls.of(setup.game.stand_in, setup)


class Match:
    """Plays forced moves and house bots' moves itself, and stops whenever another bot has to be asked."""

    def __init__(self, setup: Setup, key: Key, deal: Deal, rotation: int, state: State, stand_in: House) -> None:
        self.deal = deal
        self.rotation = rotation
        self.seats = deal.rotated(rotation)
        self.state = state
        self.playthrough = Playthrough(state)
        self.faults: list[Fault] = []
        self.notes: list[MatchNote] = []
        self._setup = setup
        self._key = key
        self._house_seed: int | None = None
        self._stand_in = stand_in
        self._choosers: dict[int, tuple[Policy, Effort, Rng]] = {}
        self._at_random: dict[int, Effort] = {}

    @property
    def seat(self) -> int:
        """The seat that has to be asked, once the match has advanced; NOBODY when the game is over."""
        return self.state.seat()

    def advance(self, until: float) -> bool:
        """Plays on; false if it paused because `perf_counter()` passed `until`."""
        state, playthrough = self.state, self.playthrough
        while (seat := playthrough.next_choice()) in self._choosers:
            began = perf_counter()
            if began > until:
                return False
            choose, effort, rng = self._choosers[seat]
            move = choose(state.view(seat), state.legal_moves(), rng)
            took = perf_counter() - began
            effort.seconds += took if took < SHORTEST_PAUSE else max(0.0, took - sum(pauses_in_last(took)))
            effort.moves += 1
            playthrough.apply(move)
        return True

    def reply(self, reply: Reply) -> Failure | None:
        """Plays the asked seat's move, or charges it the failure, which is then returned."""
        if not isinstance(reply, Failure):
            try:
                self.playthrough.apply(reply)
                return None
            except IllegalMove:
                reply = Failure(FaultKind.ILLEGAL, f"played {self._describe(reply)}")
        self.faults.append(Fault(self.seat, self.playthrough.turn(), reply.kind.value, reply.message))
        self.hand_to(self._stand_in, self.seat)
        return reply._replace(note=None)

    def add_note(self, note: Note) -> None:
        """From the asked seat, before its reply is played."""
        self.notes.append(MatchNote(self.seat, self.playthrough.turn(), note))

    def played(self) -> PlayedMatch:
        """Call it once, when the game is over."""
        for seat, effort in self._at_random.items():
            effort.moves += self.playthrough.random_moves(seat)
        ranks = self.state.ranks()
        if self.faults:
            ranks = ranks_after_faults(ranks, self._setup.sides, [fault.seat for fault in self.faults])
        scores, notes = self.state.scores(), self.notes or ()
        if isinstance(self.state, GeneralState):
            replay = pack_transcript(self.state.transcript(), scores)
        else:
            replay = pack_replay(self.playthrough.shuffles(), self.playthrough.moves())
        return PlayedMatch(self.deal.number, self.rotation, self.seats, scores, ranks, self.faults, replay, notes)

    def hand_to(self, bot: House, seat: int) -> None:
        """Has a house bot make that seat's moves from now on."""
        if self._house_seed is None:
            self._house_seed = self._key.house_seed(self.deal.number, self.rotation)
        rng = Rng(self._house_seed, seat)
        if bot.choose:
            self._choosers[seat] = bot.choose, bot.effort, rng
        else:
            self._at_random[seat] = bot.effort
            self.playthrough.play_at_random(seat, rng)

    def _describe(self, move: int) -> str:
        game = self._setup.game
        if game.is_general:
            return f"{move}, which was not the number of a legal move"
        try:
            return f'"{game.move_name(move)}", which was not a legal move'
        except ValueError:
            return f"{move}, which is not a move of {game.id}"
