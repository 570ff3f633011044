"""The web arena: rating tables, replays and a seat at the table."""

from arena.web.app import create_app

__all__ = ["create_app"]
