"""Reaching a cluster: its address and its token."""

import ipaddress
import os
import secrets
import socket
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.readers.text import read_text
from arena_tournaments.workers.cluster.private_ray import LOOPBACK, NodePlan

DEFAULT_PORT: Final = 6379
CONNECT_SECONDS: Final = 5


def token_file() -> Path:
    """Where Ray itself keeps the token, so that one file serves its tools too."""
    return Path(os.environ.get("RAY_AUTH_TOKEN_PATH") or Path.home() / ".ray" / "auth_token")


def token_source() -> str:
    return "RAY_AUTH_TOKEN" if os.environ.get("RAY_AUTH_TOKEN", "").strip() else str(token_file())


def _stored_token() -> str:
    if token := os.environ.get("RAY_AUTH_TOKEN", "").strip():
        return token
    return read_text(token_file(), 4096).strip() if token_file().exists() else ""


def head_token() -> str:
    """This machine's token, which is made and saved if there is none."""
    if token := _stored_token():
        return token
    token, path = secrets.token_hex(32), token_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(token)
    except OSError as error:
        raise ArenaError(f"{path}: the token cannot be saved ({error.strerror}). Set RAY_AUTH_TOKEN instead.") from None
    return token


def member_token() -> str | None:
    """The token to give a head. None if the user says that the cluster has none."""
    if os.environ.get("RAY_AUTH_MODE", "").lower() == "disabled":
        return None
    if token := _stored_token():
        return token
    raise ArenaError(
        f"This machine lacks the cluster's token. Copy ~/.ray/auth_token from the head to {token_file()}, "
        "or set RAY_AUTH_TOKEN. For a cluster that has no token, set RAY_AUTH_MODE=disabled."
    )


def plan_head(host: str, port: int, workers: int) -> NodePlan:
    """A head that other nodes reach at `host` and `port`, once both are seen to be usable."""
    host = _own_address(host)
    try:
        # Ray would share a port that is taken, and split the connections with whoever has it.
        socket.create_server((host, port)).close()
    except OSError as error:
        raise ArenaError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Choose another --port."
        ) from None
    return NodePlan(workers, host, port)


def plan_member(address: str, workers: int, host: str | None = None) -> NodePlan:
    """A node of the cluster at `address`, once its head is seen to answer. `host` defaults to the route there."""
    name, colon, port = address.strip().partition(":")
    if not name or (colon and not (port.isdecimal() and len(port) <= 5 and 0 < int(port) < 2**16)):
        raise ArenaError(
            f"{quoted(address)} is not a cluster's address. Give HOST:PORT, as `arena cluster head` prints."
        )
    with socket.socket() as probe:
        probe.settimeout(CONNECT_SECONDS)
        try:
            probe.connect((name, int(port or DEFAULT_PORT)))
        except (OSError, TypeError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise ArenaError(
                f"No cluster answers at {quoted(address)} ({reason}). Start one with `arena cluster head`."
            ) from None
        head_host, head_port = probe.getpeername()
        return NodePlan(workers, _own_address(host or probe.getsockname()[0]), head=f"{head_host}:{head_port}")


def _own_address(host: str) -> str:
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind((host, 0))
            address = ipaddress.ip_address(probe.getsockname()[0])
    except (OSError, TypeError, ValueError):
        address = None
    if address is None or address.is_unspecified:
        raise ArenaError(f"--host {quoted(host)} is not an IPv4 address of this machine. `ip -4 address` lists them.")
    # Ray keeps to loopback only for this very address.
    return LOOPBACK if address.is_loopback else str(address)
