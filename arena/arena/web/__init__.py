"""The web arena: rating tables, replays and games against the house bots."""

from arena.web.app import create_app

__all__ = ["create_app"]
