"""A language model plays. Your part is what it is told; README.md says how to name the model."""

from arena_bots import Turn, llm


def prompt(turn: Turn) -> list[dict[str, str]]:
    """The messages for one move. The reply must end in a line such as `MOVE: lay 41`."""
    moves = "\n".join(move.text for move in turn.legal)
    return [
        {"role": "system", "content": f"You are playing {turn.game}, and want to win.\n\n{turn.rules}"},
        {
            "role": "user",
            "content": f"You are seat {turn.seat} of {turn.players}. Options: {turn.options}\n\n"
            f"What you know:\n{turn.view}\n\n"
            f"Your legal moves:\n{moves}\n\n"
            "Think briefly. Then end with one line: MOVE: and one of the legal moves, exactly as it is written.",
        },
    ]


if __name__ == "__main__":
    llm.run(prompt)
