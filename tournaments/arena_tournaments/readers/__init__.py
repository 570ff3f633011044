"""Readers of the files that people write. Each takes them as they are really saved, and refuses in one line."""
