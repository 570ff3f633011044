"""The bot that `blame` starts to learn whether a machine is sound."""

from arena_bots import run

if __name__ == "__main__":
    run(lambda turn: turn.legal[0])
