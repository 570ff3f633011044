"""Keeping this machine in a cluster, as its head or as one of its other nodes."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Final, NoReturn

from arena_engine.errors import ArenaError
from arena_tournaments.workers.cluster.access import head_token, member_token, plan_head, plan_member, token_source
from arena_tournaments.workers.cluster.node import Node
from arena_tournaments.workers.cluster.private_ray import LOOPBACK, NodePlan, cluster_environment

REJOIN_SECONDS: Final = 3


def run_head(host: str, port: int, workers: int, announce: Callable[[str], None], note: Callable[[str], None]) -> None:
    """Runs a head, and announces its address once it is up. Returns only if Ray dies."""
    plan = plan_head(host, port, workers)
    with Node(plan, cluster_environment(head_token())) as node:
        address = node.address()
        note(f"The head is up. {_describe(plan)}")
        if plan.host == LOOPBACK:
            note("To let other machines join, start it with --host and this machine's address.")
        note(f"Each machine needs the token in {token_source()}. Then: arena cluster join {address}")
        announce(address)
        node.wait()


def run_member(
    address: str, host: str | None, workers: int, announce: Callable[[str], None], note: Callable[[str], None]
) -> NoReturn:
    """Runs a node, and announces the head's address whenever it has joined. If it is cut off, it joins again."""

    def stay_joined() -> None:
        plan = plan_member(address, workers, host)
        with Node(plan, cluster_environment(member_token())) as node:
            head = node.address()
            note(f"Joined the cluster. {_describe(plan)}")
            announce(head)
            node.wait()
        note(f"Lost the cluster at {head}. Trying again until it answers.")

    stay_joined()
    while True:
        time.sleep(REJOIN_SECONDS)
        with suppress(ArenaError):
            stay_joined()


def _describe(plan: NodePlan) -> str:
    reach = "on loopback only" if plan.host == LOOPBACK else "on all of this machine's interfaces"
    return f"This node has {plan.workers} worker{'' if plan.workers == 1 else 's'}, and Ray listens {reach}."
