"""HOST:PORT, as the server and its clients take it."""

import ipaddress
import re
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from arena_engine.errors import ArenaError, quoted


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str, flag: str) -> Self:
        """With no host, it is this machine's loopback."""
        found = re.fullmatch(r"(?:(\[[0-9a-fA-F:.]+\]|[\w.-]{0,253}):)?(\d{1,5})", text.strip(), re.ASCII)
        if not found or int(found[2]) > 65535:
            raise ArenaError(f"{flag} {quoted(text)} is not an address. Write HOST:PORT, such as 127.0.0.1:7413.")
        return cls((found[1] or "127.0.0.1").strip("[]"), int(found[2]))

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def address_beside(pages: str, grpc_port: int, has_tls: bool) -> str:
    """What `--server` is for someone who reaches the server's pages at this URL."""
    url = urlsplit(pages)
    address = Address(url.hostname or "", grpc_port)
    if url.scheme == "https" and not has_tls:
        # A proxy adds the TLS, and the manual's takes the calls on the pages' port.
        return f"grpcs://{url.netloc}" + ("" if re.search(r":\d+$", url.netloc) else ":443")
    return f"{'grpcs' if has_tls else 'grpc'}://{address}"
