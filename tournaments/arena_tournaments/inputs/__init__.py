"""Readers of the files that people write. Each takes them as they are really saved, and refuses in one line."""

from arena_engine.errors import quoted
from arena_tournaments.inputs.durations import parse_duration
from arena_tournaments.inputs.text import decode_text, read_text
from arena_tournaments.inputs.toml import parse_toml, read_toml

__all__ = ["decode_text", "parse_duration", "parse_toml", "quoted", "read_text", "read_toml"]
