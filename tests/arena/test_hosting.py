"""A server behind a real nginx, with a certificate that is renewed, and among callers who have no token."""

import os
import socket
import ssl
import subprocess
import urllib.request
from contextlib import contextmanager

import grpc
import pytest

from arena.client.calls import Client
from arena.server.visitor_limits import MOST_WAITING
from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2 as pb
from support import ROOT, eventually, need
from support.manual import blocks_of
from support.proxy import certify, nginx_configuration
from support.server import FIRST_MOVE, SMALL, Server, zipped

FLAGS = (*SMALL, "--ladder-deals", 0, "--no-sandbox", "--workers", 0)


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, server, site):
    """Runs the configuration `site`, with this test's ports and files in place of the manual's."""
    need("nginx")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/arena": str(folder),
        "127.0.0.1:7413": server.address,
        "http://127.0.0.1:8413": server.pages.removesuffix("/cs188"),
    }.items():
        site = site.replace(theirs, ours)
    (folder / "nginx.conf").write_text(nginx_configuration(folder, site))
    with subprocess.Popen(["nginx", "-e", folder / "errors", "-c", folder / "nginx.conf"]) as process:
        try:
            eventually(lambda: process.poll() is not None or answers(port))
            assert process.poll() is None, (folder / "errors").read_text()
            yield f"127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("hosted"), *FLAGS, "--base-path", "/cs188") as server:
        yield server


@pytest.fixture
def site(tmp_path, monkeypatch):
    certify(tmp_path)
    monkeypatch.setenv("ARENA_CA", str(tmp_path / "cert.pem"))
    (block,) = (each for each in blocks_of((ROOT / "docs/organising.md").read_text()) if each.language == "nginx")
    return block.text


LARGE = zipped({"bot.py": FIRST_MOVE, "bot.toml": 'run = "python bot.py"', "weights": os.urandom(3 << 20)})


def test_the_manuals_nginx_carries_a_large_upload_its_trial_and_the_pages(tmp_path, server, site):
    with nginx(tmp_path, server, site) as address, Client(address, server.token("ada")) as client:
        assert client.await_trial(client.submit("large", LARGE)).version.state == pb.BOT_STATE_ACTIVE
        trusting = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=tmp_path / "cert.pem"))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), trusting)
        assert b"ladder" in opener.open(f"https://{address}/cs188/api/tournaments").read()


def test_an_nginx_with_its_own_limits_is_named_for_a_large_upload_and_outlasted_in_a_long_trial(tmp_path, server, site):
    site = site.replace("client_max_body_size 0;", "").replace("grpc_read_timeout 1d", "grpc_read_timeout 1500ms")
    with nginx(tmp_path, server, site) as address:
        with (
            pytest.raises(ArenaError, match="A proxy before the server refused the upload's size"),
            Client(address, server.token("bo")) as client,
        ):
            client.submit("large", LARGE)
        with Client(address, server.token("bo")) as client:
            version = client.submit("slow", zipped({"bot.py": f"import time; time.sleep(3)\n{FIRST_MOVE}"}))
            assert client.await_trial(version).version.state == pb.BOT_STATE_ACTIVE
    assert "upstream timed out" in (tmp_path / "errors").read_text()


def test_a_renewed_certificate_is_served_on_both_ports_without_a_restart(tmp_path):
    first = certify(tmp_path)
    with Server(tmp_path, *FLAGS, "--cert", tmp_path / "cert.pem", "--key", tmp_path / "key.pem") as server:

        def served():
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            context.set_alpn_protocols(["h2", "http/1.1"])
            for address in (server.address, server.pages):
                with context.wrap_socket(
                    socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))
                ) as tls:
                    yield ssl.DER_cert_to_PEM_cert(tls.getpeercert(binary_form=True))

        assert list(served()) == [first, first]
        (tmp_path / "key.pem").write_text("half-written")
        assert list(served()) == [first, first]
        second = certify(tmp_path)
        assert list(served()) == [second, second]


def test_callers_with_no_token_are_refused_past_their_limit_and_those_with_one_are_not(server):
    def refused():
        try:
            visitor.stub.ListBots(pb.ListBotsRequest())
        except grpc.RpcError as error:
            return error.code() is grpc.StatusCode.RESOURCE_EXHAUSTED

    with server.client() as visitor, server.client("ada") as entrant:
        watches = [visitor.stub.WatchTournament(pb.WatchTournamentRequest()) for _ in range(MOST_WAITING + 5)]
        # A call of `refused` may have held the place for which a watch was turned away, so more watches follow.
        eventually(lambda: refused() or watches.append(visitor.stub.WatchTournament(pb.WatchTournamentRequest())))
        assert entrant.info().account == "ada"
        for watch in watches:
            watch.cancel()
        eventually(lambda: not refused())
