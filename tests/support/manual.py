"""Reading the code blocks of a Markdown page, and running them as a reader would."""

import ast
import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import textwrap
import time
from typing import NamedTuple

import psutil

from support import FULL, ROOT

FENCE = re.compile(
    r"^(?P<indent> *)(?P<fence>```+|~~~+) *(?P<language>\S*).*\n(?P<text>(?:.*\n)*?) *(?P=fence) *$", re.M
)
FILE_NAME = re.compile(r"(?:#|//) ((?:[\w-]+/)*[\w-][\w.-]*\.\w+)\n")
SHELLS = ("sh", "bash", "shell", "console", "zsh")
PAGE_SECONDS = 3000 if FULL else 280


class Block(NamedTuple):
    line: int
    language: str
    text: str

    @property
    def is_shell(self):
        return self.language in SHELLS

    @property
    def file_name(self):
        named = FILE_NAME.match(self.text)
        return named[1] if named and not self.is_shell and self.language != "text" else None

    @property
    def is_program(self):
        """Python that imports something is whole. Without an import it is a fragment, which only has to parse."""
        if self.language != "python" or self.file_name:
            return False
        return any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.parse(self.text).body)


def pages():
    return [str(path.relative_to(ROOT)) for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))]


def blocks_of(markdown):
    return [
        Block(markdown.count("\n", 0, found.start()) + 1, found["language"].lower(), textwrap.dedent(found["text"]))
        for found in FENCE.finditer(markdown)
    ]


def run_page(blocks, folder, shrink, seconds=PAGE_SECONDS):
    """Runs the blocks in one shell, in `folder / "page"`. Gives its exit status and all that it printed."""
    scratch, tools = folder / "page", folder / "tools"
    scratch.mkdir()
    tools.mkdir()
    steps = ["set -e"]
    for block in blocks:
        steps += [f"echo '--- the block at line {block.line}'", _step(block, tools)]
    (tools / "page.sh").write_text("\n".join([*steps, "echo '--- the end of the page'\n"]))
    if shrink:
        shim = shlex.join([sys.executable, "-P", str(ROOT / "tests/docs/smaller_arena.py")])
        (tools / "arena").write_text(f'#!/bin/sh\nexec {shim} "$@"\n')
        (tools / "arena").chmod(0o755)
    with (tools / "output").open("w+", errors="replace") as output:
        shell = subprocess.Popen(
            ["bash", tools / "page.sh"],
            cwd=scratch,
            env={**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                shell.wait(seconds)
        finally:
            _end_group(shell)
        output.seek(0)
        printed = output.read()
    return shell.returncode or int("--- the end of the page" not in printed), printed


def _step(block, tools):
    source = tools / f"line_{block.line}"
    if block.file_name:
        # CSV has no comments, so there the name is not part of the file.
        source.write_text(block.text.partition("\n")[2] if block.language in ("csv", "json") else block.text)
        return f"mkdir -p $(dirname {block.file_name}); cp {shlex.quote(str(source))} {block.file_name}"
    if block.is_program:
        source.write_text(block.text)
        return f"python - < {shlex.quote(str(source))}"
    if block.is_shell:
        # `set -e` overlooks a failure before `&&`, but the block's own status still shows one on its last line.
        return f"{block.text}_status=$?; [ $_status = 0 ] || exit $_status"
    return ""


def _end_group(shell):
    """Ends what the page left running, such as a server. The shell led a process group of its own."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(shell.pid, signal.SIGTERM)
        deadline = time.monotonic() + 20
        while time.monotonic() < deadline and _group_lives(shell.pid):
            time.sleep(0.05)
        os.killpg(shell.pid, signal.SIGKILL)
    shell.wait()


def _group_lives(group):
    for process in psutil.process_iter(["status"]):
        with contextlib.suppress(ProcessLookupError):
            if process.info["status"] != psutil.STATUS_ZOMBIE and os.getpgid(process.pid) == group:
                return True
    return False
