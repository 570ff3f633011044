"""The calls about unrated play: challenges, and a person's game against their own team's bot."""

import asyncio
import json
from dataclasses import asdict, dataclass

from arena.contest import challenges
from arena.contest.context import Contest
from arena.contest.own_bot_games import OwnBotGame, OwnBotGames
from arena.contest.refusals import NotNow
from arena.contest.rights import Caller
from arena.rpc.calls import Context, calling, in_thread
from arena.rpc.messages import setup_message
from arena_engine.general.state import GeneralState, legal_texts
from arena_engine.general.view import GeneralView
from arena_protocol.v1 import contest_pb2 as pb
from arena_tournaments.store.challenges import Challenge


@dataclass
class ChallengeCalls:
    contest: Contest
    games: OwnBotGames

    @in_thread
    def StartChallenge(self, request: pb.StartChallengeRequest, caller: Caller) -> pb.StartChallengeResponse:
        started = challenges.start(self.contest, caller, request.rival, request.bot, request.game, request.deals)
        return pb.StartChallengeResponse(challenge=_challenge(started))

    @in_thread
    def GetChallenge(self, request: pb.GetChallengeRequest, caller: Caller) -> pb.GetChallengeResponse:
        found = challenges.find(self.contest.db, caller, request.id)
        return pb.GetChallengeResponse(
            challenge=_challenge(found),
            records=[json.dumps(match.record()) for match in challenges.matches_of(found)],
            output=challenges.output(self.contest.db, caller, found.id),
        )

    @in_thread
    def ListChallenges(self, request: pb.ListChallengesRequest, caller: Caller) -> pb.ListChallengesResponse:
        team = caller.readable_team(self.contest.db, request.team)
        listed = challenges.of_team(self.contest.db, caller, team)
        return pb.ListChallengesResponse(challenges=map(_challenge, listed), left=challenges.left(self.contest, team))

    async def StartOwnBotGame(self, request: pb.StartOwnBotGameRequest, context: Context) -> pb.StartOwnBotGameResponse:
        async with calling(self.contest, context) as caller:
            game = await asyncio.to_thread(self.games.start, caller, request.bot, request.game)
            return pb.StartOwnBotGameResponse(game=await _at_next_turn(game, 0))

    async def PlayOwnBotGame(self, request: pb.PlayOwnBotGameRequest, context: Context) -> pb.PlayOwnBotGameResponse:
        async with calling(self.contest, context) as caller:
            found = self.games.find(caller, request.id)
            state = found.position.state
            if isinstance(state, GeneralState) and found.is_waiting(state):
                raise NotNow("The game has moved on since that turn.")  # A refusal would list the bot's moves.
            move = (state if isinstance(state, GeneralState) else found.setup.game).parse_move(request.move)
            game = self.games.play(caller, request.id, request.turn, move)
            return pb.PlayOwnBotGameResponse(game=await _at_next_turn(game, request.turn))


def _challenge(challenge: Challenge) -> pb.Challenge:
    return pb.Challenge(
        id=challenge.id,
        bot=challenge.label,
        rival=challenge.rival_label,
        setup=setup_message(challenge.setup),
        deals=challenge.deals,
        over=challenge.matches is not None,
        **asdict(challenges.score(challenge)),
    )


async def _at_next_turn(game: OwnBotGame, since: int) -> pb.OwnBotGame:
    played, state = await game.next_turn()
    names = ["Guest" if seat == game.seat else f"{game.bot.label} #{seat + 1}" for seat in range(game.setup.players)]
    return pb.OwnBotGame(
        id=game.id,
        turn=len(played),
        said=[
            sentence
            for each in played[since:]
            for sentence in (*each.fault_sentences(names), *each.before.narrate(each.move, game.seat, names))
        ],
        view=json.dumps((view := state.view(game.seat)).fields()),
        drawing=view.drawing if isinstance(view, GeneralView) else "",
        moves=legal_texts(state),
        ranks=state.ranks() if state.is_over() else (),
        game=game.setup.game.id,
        names=names,
    )
