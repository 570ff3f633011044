"""The referee's own gRPC server, with grpcio as the other end."""

import asyncio
import socket
import threading
from contextlib import suppress

import grpc
import pytest

from arena_bots.local_connection import LocalConnection
from arena_protocol.calls import begin_connection
from arena_protocol.channels import MAX_MESSAGE_BYTES, PLAY_METHOD, StreamBroke, bearer, open_channel
from arena_tournaments.referee.local_server import UNAUTHENTICATED, LocalServer
from arena_tournaments.referee.sockets import PrivateSocket
from support.referee import kit_bot, play


async def echo(call):
    if call.token != "right":
        call.end(UNAUTHENTICATED, "Wrong tökén, 100%.")
    while (message := await call.read()) not in (None, b"bye"):
        call.send(message)


@pytest.fixture(scope="module")
def place():
    loop, server, private = asyncio.new_event_loop(), LocalServer(echo), PrivateSocket()
    loop.run_until_complete(server.start(private.path))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield private
    asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
    private.close()


def echoed(place, messages, method=PLAY_METHOD, token="right", **how):
    with open_channel(place.target) as channel:
        return list(channel.stream_stream(method)(iter(messages), metadata=bearer(token), timeout=60, **how))


@pytest.mark.parametrize("compression", grpc.Compression)
def test_messages_of_every_size_come_back_whole_and_in_order(place, compression):
    # Together they are more than a window holds.
    messages = [b"", b"a", bytes(range(256)) * 100, *[b"b" * MAX_MESSAGE_BYTES] * 6, b"last"]
    assert echoed(place, messages, compression=compression) == messages


@pytest.mark.parametrize(
    ("messages", "how", "code", "said"),
    [
        ([b"a"], {"token": "wrong"}, "UNAUTHENTICATED", "Wrong tökén, 100%."),
        ([b"a"], {"method": "/grpc.health.v1.Health/Check"}, "UNIMPLEMENTED", PLAY_METHOD),
        ([bytes(MAX_MESSAGE_BYTES + 1)], {}, "RESOURCE_EXHAUSTED", "more than 4,194,304 bytes"),
        ([bytes(MAX_MESSAGE_BYTES + 1)], {"compression": grpc.Compression.Gzip}, "RESOURCE_EXHAUSTED", "more than"),
    ],
    ids=["token", "method", "long", "long once expanded"],
)
def test_a_refusal_names_its_cause(place, messages, how, code, said):
    with pytest.raises(grpc.RpcError) as refusal:
        echoed(place, messages, **how)
    assert refusal.value.code().name == code
    assert said in refusal.value.details()


def test_the_kit_reads_the_last_messages_and_then_the_end(place):
    connection, messages = LocalConnection(str(place.path), "right"), [b"a", bytes(1 << 20), b""]
    for message in (*messages, b"bye"):
        connection.send(message)
    assert list(connection.responses()) == messages

    connection = LocalConnection(str(place.path), "wrong")
    connection.send(b"a")
    with pytest.raises(StreamBroke, match="Wrong tökén, 100%"):
        list(connection.responses())


def test_a_bot_may_be_named_like_the_http2_library(tmp_path):
    played = play(kit_bot(tmp_path, "h2"), "greedy", "random", "random", deals=1)
    assert (len(played.matches), played.faults) == (4, [])


def test_bytes_that_are_not_http2_end_that_connection_alone(place):
    with socket.socket(socket.AF_UNIX) as stranger, suppress(ConnectionResetError):
        stranger.settimeout(60)
        stranger.connect(str(place.path))
        stranger.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        while stranger.recv(4096):
            pass
    assert echoed(place, [b"a"]) == [b"a"]


def test_others_are_served_during_a_flood_of_pings(place):
    http = begin_connection(is_client=True)
    for _ in range(20_000):
        http.ping(bytes(8))
    with socket.socket(socket.AF_UNIX) as flooder:
        flooder.connect(str(place.path))
        flooder.setblocking(False)
        assert flooder.send(http.data_to_send()) > 100_000
        assert echoed(place, [b"a"]) == [b"a"]
