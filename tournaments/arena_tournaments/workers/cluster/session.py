"""What it takes to use Ray from this machine."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from arena_tournaments.workers.cluster.access import member_token, plan_member
from arena_tournaments.workers.cluster.node import Node
from arena_tournaments.workers.cluster.private_ray import (
    NodePlan,
    cluster_environment,
    driver_environment,
    driving,
    private_environment,
)


def private_ray(workers: int) -> tuple[NodePlan, dict[str, str]]:
    """The node and the environment of a Ray for one run, on loopback, with exactly `workers` CPUs."""
    return NodePlan(workers), private_environment(secrets.token_hex(32))


def cluster_member(address: str) -> tuple[NodePlan, dict[str, str]]:
    """The same for the cluster at `address`. A driver needs a node beside it, so one with no CPUs joins meanwhile."""
    return plan_member(address, workers=0), cluster_environment(member_token())


@contextmanager
def local_ray(workers: int) -> Iterator[None]:
    """Makes this very process the driver of a private Ray. Import `ray` inside the `with` block, not before it."""
    plan, environment = private_ray(workers)
    # In this order, the node starts while this process imports Ray.
    with Node(plan, environment) as node, driver_environment(environment), driving(node.address(), node.folder):
        yield
