"""Using Ray from this process. Import `ray` inside the `with` block, not before it."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

from arena_tournaments.workers.cluster.access import member_token, plan_member
from arena_tournaments.workers.cluster.node import Node
from arena_tournaments.workers.cluster.private_ray import (
    NodePlan,
    cluster_environment,
    driver_environment,
    driving,
    private_environment,
)


def local_ray(workers: int) -> AbstractContextManager[None]:
    """A Ray of this process's own, on loopback, with exactly `workers` CPUs."""
    return _session(NodePlan(workers), private_environment(secrets.token_hex(32)))


def connect_ray(address: str) -> AbstractContextManager[None]:
    """The cluster whose head is at `address`. A driver needs a node beside it, so one with no CPUs joins meanwhile."""
    return _session(plan_member(address, workers=0), cluster_environment(member_token()))


@contextmanager
def _session(plan: NodePlan, environment: Mapping[str, str]) -> Iterator[None]:
    # In this order, the node starts while this process imports Ray.
    with Node(plan, environment) as node, driver_environment(environment), driving(node.address(), node.folder):
        yield
