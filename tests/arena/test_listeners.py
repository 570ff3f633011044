import socket

from arena.client.addresses import Address
from arena.server.listeners import listen


def test_a_connection_to_the_pages_sends_small_replies_at_once():
    with listen(Address("127.0.0.1", 0), "--web") as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
