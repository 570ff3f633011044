"""The tools of a bot's author: checking, comparing and debugging a bot, and playing against one."""
