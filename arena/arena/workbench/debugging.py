"""`arena debug`: one seat's turns of a record, asked of a bot again."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from arena.terminal import note
from arena.wording import describe_setup
from arena.workbench.debugged_bot import start_for_debugging
from arena.workbench.fault_report import describe_position
from arena.workbench.recordings import Origin, Recording
from arena_bots.house import house_bot
from arena_engine import State
from arena_engine.errors import ArenaError, counted, quoted, suggest
from arena_engine.general.state import GeneralState
from arena_engine.records import Replay
from arena_engine.rng import Rng
from arena_protocol.turns import TurnEncoder, encode_result
from arena_tournaments.bot_files import BotPackage
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Failure, FaultKind, Reply
from arena_tournaments.model.keys import Key
from arena_tournaments.model.text import printable


class Question(NamedTuple):
    """A turn at which the seat had a choice. `turn` is an index into the record's moves."""

    turn: int
    state: State
    recorded: int


def choose_seat(replay: Replay, seat: int | None) -> int:
    """By default, the seat of the record's first fault."""
    if seat is None and replay.faults:
        return replay.faults[0].seat
    if seat is None or not 0 <= seat < replay.setup.players:
        seats = [f"{n} ({quoted(replay.bots[n])})" if replay.bots else str(n) for n in range(replay.setup.players)]
        problem = "Say which seat to replay, with --seat N" if seat is None else f"The record has no seat {seat}"
        raise ArenaError(f"{problem}. The seats are {', '.join(seats)}.")
    return seat


class Rerun:
    """The game follows the record whatever the bot answers. With no `origin`, the seeds are made up but repeat."""

    def __init__(self, recording: Recording, seat: int, only_turn: int | None, origin: Origin | None) -> None:
        self._recording = recording
        self._replay = replay = recording.replay
        self._seat = seat
        self._exact = origin is not None
        self._origin = origin or Origin(Key.new(recording.match), 0, 0)
        self._match_id = self._origin.key.match_id(self._origin.deal, self._origin.rotation)
        self._fault = next((fault for fault in replay.faults if fault.seat == seat), None)
        self._all = [
            Question(number, state, turn.move)
            for number, (turn, state) in enumerate(zip(replay.turns, replay.positions(), strict=False))
            if turn.seat == seat and len(turn.legal) > 1
        ]
        self._asked = [question for question in self._all if only_turn in (None, question.turn)]
        if only_turn is not None and not self._asked:
            turns = suggest("", [str(question.turn) for question in self._all])
            raise ArenaError(f"Seat {seat} had no choice to make at turn {only_turn}. {turns}")

    def run(self, bot: Entrant | BotPackage | None) -> bool:
        """Asks a house bot, a package, or with None a bot that is started by hand. False if the bot fails."""
        self._introduce()
        return asyncio.run(self._ask_house(bot) if isinstance(bot, Entrant) else self._ask_program(bot))

    def _introduce(self) -> None:
        recording, replay = self._recording, self._replay
        match = f", match {quoted(recording.match)}" if recording.match else ""
        player = f", played by {quoted(replay.bots[self._seat])}" if replay.bots else ""
        print(f"Record {recording.number}{match}: {describe_setup(replay.setup)}. Seat {self._seat}{player}.")
        if fault := self._fault:
            print(printable(f"It had a fault at turn {fault.turn}, {fault.kind[:20]}: {fault.message[:300]}"))
        sys.stdout.flush()
        if not self._exact:
            note("The seeds differ from the match's, so a bot that uses turn.rng may move differently.")

    async def _ask_house(self, bot: Entrant) -> bool:
        key, deal, rotation = self._origin
        choose = house_bot(bot.source).policy(self._replay.setup.game)
        # One generator serves a house bot for a whole match, so it has to make the earlier moves too.
        rng = Rng(key.house_seed(deal, rotation), self._seat)
        moves = {turn: choose(state.view(self._seat), state.legal_moves(), rng) for turn, state, _ in self._all}

        async def ask(question: Question) -> Reply:
            return moves[question.turn]

        return await self._compare(ask)

    async def _ask_program(self, package: BotPackage | None) -> bool:
        key, deal, rotation = self._origin
        replay, game = self._replay, self._replay.setup.game.id
        encoder = TurnEncoder(replay.setup)
        async with start_for_debugging(package or _invite) as bot:
            if isinstance(bot, Failure):
                print(f"The bot failed, {bot.kind}: {bot.message}")
                return False
            for games in (bot.stream.claims(game), package.games if package else ()):
                if games and game not in games:
                    raise ArenaError(printable(f"The bot does not play {game}. It plays {', '.join(games)}."))

            async def ask(question: Question) -> Reply:
                state, seed = question.state, key.turn_seed(deal, rotation, question.turn)
                return await bot.ask(encoder.encode(state.view(self._seat), state.legal_moves(), self._match_id, seed))

            passed = await self._compare(ask)
            if passed and replay.scores and replay.ranks:
                fault = f"{self._fault.kind}: {self._fault.message[:300]}" if self._fault else ""
                bot.stream.send(
                    encode_result(self._match_id, game, self._seat, replay.scores, replay.ranks, printable(fault))
                )
            return passed

    async def _compare(self, ask: Callable[[Question], Awaitable[Reply]]) -> bool:
        compared = differing = 0
        for question in self._asked:
            turn, state, recorded = question
            sys.stdout.flush()  # The bot writes to the same terminal.
            reply = _checked(await ask(question), state)
            if isinstance(reply, Failure):
                print(f"\nTurn {turn}: the bot failed, {reply.kind}: {reply.message}\n{describe_position(state)}")
                return False
            # From a seat's fault on, the record holds the moves of its stand-in.
            if self._fault and turn >= self._fault.turn:
                if turn == self._fault.turn:
                    print(f'\nTurn {turn}: the bot plays "{state.move_name(reply)}", with no fault this time.')
                continue
            compared += 1
            if reply != recorded:
                differing += 1
                moves = f'the bot plays "{state.move_name(reply)}"; the record has "{state.move_name(recorded)}"'
                print(f"\nTurn {turn}: {moves}.\n{describe_position(state)}")
        rest = len(self._asked) - compared
        stand_in = self._replay.setup.game.stand_in
        after = f" It also answered {counted(rest, 'turn')} that {stand_in} played after the fault." if rest else ""
        print(f"\nThe bot differs from the record in {differing} of {counted(compared, 'move')}.{after}", flush=True)
        return True


def _checked(reply: Reply, state: State) -> Reply:
    if isinstance(reply, Failure) or reply in state.legal_moves():
        return reply
    has_name = not isinstance(state, GeneralState) and 0 <= reply < state.notation().move_count
    name = f'"{state.move_name(reply)}"' if has_name else reply
    return Failure(FaultKind.ILLEGAL, f"played {name}, which is not a legal move")


def _invite(variables: dict[str, str]) -> None:
    print("\n".join(f"{name}={value}" for name, value in variables.items()), flush=True)
    note("Start the bot with those two variables in its environment. Waiting for it; Ctrl-C gives up.")
