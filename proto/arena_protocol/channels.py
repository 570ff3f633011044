"""The settings that both ends of a gRPC connection agree on."""

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    import grpc

PROTOCOL_VERSION: Final = 1
MAX_BATCH: Final = 1024
MAX_MESSAGE_BYTES: Final = 4 * 2**20
MAX_RESPONSE_BYTES: Final = 4 * MAX_MESSAGE_BYTES
PLAY_METHOD: Final = "/arena_protocol.v1.PlayService/Play"

# The environment variables that tell a bot where its referee is.
ADDRESS_VARIABLE: Final = "ARENA_BOT_ADDRESS"
TOKEN_VARIABLE: Final = "ARENA_BOT_TOKEN"
# The bot's parameters, as a JSON object.
PARAMS_VARIABLE: Final = "ARENA_BOT_PARAMS"
# The exit status of a bridge whose bot wrote a line that is no message: EX_PROTOCOL of sysexits.h.
BROKE_PROTOCOL: Final = 76

Options = tuple[tuple[str, int], ...]

SERVER_OPTIONS: Final[Options] = (
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
)
CLIENT_OPTIONS: Final[Options] = (
    ("grpc.enable_http_proxy", 0),  # or `http_proxy` would capture even a local connection
    ("grpc.max_receive_message_length", MAX_RESPONSE_BYTES),
)
# Add these across a network, where a peer can vanish without closing. A local bot may be paused in a debugger.
KEEPALIVE_OPTIONS: Final[Options] = (
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 15_000),
    ("grpc.http2.ping_timeout_ms", 15_000),
    ("grpc.http2.max_pings_without_data", 0),
)


class StreamBroke(Exception):
    """A bot's play stream failed, for the reason given."""


def open_channel(address: str, credentials: "grpc.ChannelCredentials | None" = None) -> "grpc.Channel":
    """A channel to `unix:///path` or `host:port` that never goes through a proxy. With `credentials` it uses TLS."""
    import grpc  # A local bot has no use for it.

    options = CLIENT_OPTIONS if address.startswith("unix:") else CLIENT_OPTIONS + KEEPALIVE_OPTIONS
    if credentials is None:
        return grpc.insecure_channel(address, options)
    return grpc.secure_channel(address, credentials, options)


def bearer(token: str) -> tuple[tuple[str, str], ...]:
    """The metadata that presents `token`."""
    return (("authorization", f"Bearer {token}"),)


def token_in(authorization: str) -> str:
    """The token that a value of that metadata presents."""
    return authorization.strip().rpartition(" ")[2]
