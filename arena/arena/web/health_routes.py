"""The routes for a monitor: whether the server is well, and its figures for Prometheus."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from arena.contest import oversight
from arena.contest.context import Contest


@dataclass
class _Figures:
    contest: Contest

    def collect(self) -> Iterator[Metric]:
        for name, (meaning, value) in oversight.figures(self.contest).items():
            yield GaugeMetricFamily(f"arena_{name}", meaning, value)


def health_routes(contest: Contest) -> list[Route]:
    def health(request: Request) -> Response:
        if contest.workload().trouble or contest.db.trouble():
            return PlainTextResponse("Play is paused. `arena status` says why.\n", 503)
        return PlainTextResponse("ok\n")

    def metrics(request: Request) -> Response:
        with contest.db.transaction(writing=False):
            return Response(generate_latest(_Figures(contest)), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return [Route("/healthz", health), Route("/metrics", metrics)]
