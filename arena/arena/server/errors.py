"""Refusals that carry a gRPC status. Any other `ArenaError` is an invalid argument."""

import grpc

from arena_engine.errors import ArenaError
from arena_tournaments.store.database import StoreError


class Refusal(ArenaError):
    def __init__(self, status: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.status = status


def status_of(error: ArenaError) -> grpc.StatusCode:
    if isinstance(error, StoreError):
        return grpc.StatusCode.RESOURCE_EXHAUSTED
    return error.status if isinstance(error, Refusal) else grpc.StatusCode.INVALID_ARGUMENT
