"""Small bots for the tests of the workbench."""

import textwrap


def write_bot(folder, name, body, games=None):
    """A Python file whose `choose(turn)` has this body, and then plays the first legal move."""
    path = folder / f"{name}.py"
    code = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    path.write_text(
        "import os, sys, time\nfrom arena_bots import run\n"
        f"def choose(turn):\n{code}\n    return turn.legal[0]\nrun(choose, games={games!r})\n"
    )
    return path.name
