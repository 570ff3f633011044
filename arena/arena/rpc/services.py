"""Puts the calls on a gRPC server, with health checks and reflection."""

from importlib.metadata import version
from types import SimpleNamespace
from typing import Any, Final

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.contest.running import RunningContest
from arena.rpc.bot_calls import BotCalls
from arena.rpc.challenge_calls import ChallengeCalls
from arena.rpc.course_calls import CourseCalls
from arena.rpc.dial_in_calls import DialInCalls, ServeStream
from arena.rpc.messages import setup_message
from arena.rpc.people_calls import PeopleCalls
from arena.rpc.tournament_calls import TournamentCalls
from arena_protocol.v1 import (
    arena_pb2,
    arena_pb2_grpc,
    contest_pb2,
    contest_pb2_grpc,
    course_pb2,
    course_pb2_grpc,
    play_pb2,
)
from arena_tournaments.bot_files import this_platform
from arena_tournaments.bot_files.limits import MAX_BYTES, MAX_FILES
from arena_tournaments.dispatch.job import MAX_OPEN_DIALLED_IN
from arena_tournaments.sandbox.sandbox import Sandbox

_ARENA: Final = arena_pb2.DESCRIPTOR.services_by_name["ArenaService"]
_CONTEST: Final = contest_pb2.DESCRIPTOR.services_by_name["ContestService"]
_COURSE: Final = course_pb2.DESCRIPTOR.services_by_name["CourseService"]
_PLAY: Final = play_pb2.DESCRIPTOR.services_by_name["PlayService"]
_SERVICES: Final = tuple(service.full_name for service in (_ARENA, _CONTEST, _COURSE, _PLAY))


def add_services(
    server: grpc.aio.Server, running: RunningContest, sandbox: Sandbox, serve_stream: ServeStream
) -> health.aio.HealthServicer:
    contest, uploads = running.contest, running.uploads
    dial_in = DialInCalls(contest, serve_stream)
    groups = (
        dial_in,
        BotCalls(contest, uploads),
        TournamentCalls(contest, _describe(running, sandbox)),
        PeopleCalls(contest),
        CourseCalls(contest),
        ChallengeCalls(contest, running.own_bot_games),
    )
    names = (*_ARENA.methods_by_name, *_CONTEST.methods_by_name, *_COURSE.methods_by_name)
    methods: Any = SimpleNamespace(
        **{name: getattr(calls, name) for calls in groups for name in names if hasattr(calls, name)}
    )
    arena_pb2_grpc.add_ArenaServiceServicer_to_server(methods, server)
    contest_pb2_grpc.add_ContestServiceServicer_to_server(methods, server)
    course_pb2_grpc.add_CourseServiceServicer_to_server(methods, server)
    # With no serializers, the play stream reads and writes plain bytes.
    play: dict[str, Any] = {"Play": grpc.stream_stream_rpc_method_handler(dial_in.Play)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(_PLAY.full_name, play)])
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection((*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME), server)
    return checks


async def report_health(checks: health.aio.HealthServicer, healthy: bool) -> None:
    states = health_pb2.HealthCheckResponse
    for service in ("", *_SERVICES):
        await checks.set(service, states.SERVING if healthy else states.NOT_SERVING)


def _describe(running: RunningContest, sandbox: Sandbox) -> arena_pb2.GetServerInfoResponse:
    contest = running.contest
    limits_of_teams = {**running.uploads.limits(), "challenges_per_hour": contest.challenges_per_hour}
    sandboxed = contest.wants_sandbox and not contest.sandbox_problem
    limits = {**(sandbox.limits() if sandboxed else {}), "upload_bytes": MAX_BYTES, "upload_files": MAX_FILES}
    return arena_pb2.GetServerInfoResponse(
        version=version("card-arena"),
        platform=this_platform(),
        runtimes=sandbox.runtimes(),
        packages=sandbox.packages(),
        limits={**limits, **limits_of_teams, "open_matches_dialled_in": MAX_OPEN_DIALLED_IN},
        sandboxed=sandboxed,
        languages=[language.id for language in running.languages],
        ladder=map(setup_message, contest.setups),
        move_time=contest.limits.move_time,
        bank=contest.limits.bank,
        start_time=contest.limits.start_time,
    )
