"""The tools of a bot's author: checking, comparing, debugging and playing a bot, and checking the machine."""
