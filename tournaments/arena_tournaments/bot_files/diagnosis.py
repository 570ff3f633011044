"""Why a bot probably died, in words that its author can act on."""

import re
import signal
from typing import Final

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.bot import BotPackage
from arena_tournaments.bot_files.launch import shadowed_modules
from arena_tournaments.bot_files.platforms import this_platform

READ_OUTPUT: Final = 8000
NAME: Final = r"([\w@./+-]{1,200})"
MISSING_IMPORT: Final = re.compile(rf"No module named '{NAME}'")
# The first that matches wins; {0} is what its group caught.
SIGNS: Final = (
    (
        rf"Cannot find (?:module|package) '{NAME}'",
        'It imports "{0}", which is missing. node_modules is not uploaded: bundle the bot, or name it in `include`.',
    ),
    (r"UnsupportedClassVersionError", "It was compiled for a newer Java than this machine's. Set an older --release."),
    (rf"NoClassDefFoundError: {NAME}", "The class {0} is missing. Put the bot's libraries in its jar."),
    (
        r"Exec format error|cannot execute binary file|invalid ELF header|wrong ELF class",
        "A program or library of it was built for another platform; this machine is {platform}.",
    ),
    (
        rf"version .(GLIBC{NAME}). not found",
        "It was built against newer system libraries ({0}) than this machine has. Link it statically.",
    ),
    (
        rf"\b{NAME}: cannot open shared object file",
        "It needs the library {0}, which this machine lacks. Link it statically.",
    ),
    (rf"failed to execute {NAME}: No such file", 'It needs "{0}", or a loader for it, which the sandbox lacks.'),
    (r"\\r'|\r: |\^M", "A script of it has Windows line endings. Save it with LF."),
    (r"Read-only file system|EROFS", "It wrote outside /tmp, the only folder that the sandbox lets it write to."),
    (r"No space left on device|File too large|ENOSPC", "It ran out of disk space."),
    (r"MemoryError|[Oo]ut of memory|bad_alloc|Cannot allocate memory", "It ran out of memory."),
    (
        r"can't start new thread|unable to create native thread|pthread_create|[Cc]an(?:no|')t fork",
        "It started more processes or threads than it may.",
    ),
    (
        r"Network is unreachable|Temporary failure in name resolution",
        "It tried to use the network, which a sandboxed bot does not have.",
    ),
)


def explain_failure(package: BotPackage, output: str, status: int | None) -> str:
    """A sentence or two on why the bot failed, from its output and exit status. Empty if nothing can be told."""
    try:
        package.command()
    except ArenaError as error:
        return str(error)
    output = output[-READ_OUTPUT:]
    if missing := MISSING_IMPORT.findall(output):
        return _missing_import(package, missing[-1].partition(".")[0])
    for sign, hint in SIGNS:
        if found := re.search(sign, output):
            return hint.format(*found.groups(), platform=this_platform())
    if not package.lone_file and "Traceback" in output:
        for name in shadowed_modules(package.root):
            return f"Its file {name} hides Python's own module of that name. Rename the file."
    if status == 0:
        return "It ended by itself. A bot must keep answering until its stream closes: in Python, call run(choose)."
    # A shell or the sandbox reports a signal as 128 plus its number.
    if status in (-signal.SIGILL, 128 + signal.SIGILL):
        return "It uses instructions that this machine's processor lacks. Build it without -march=native."
    if status in (-signal.SIGSEGV, 128 + signal.SIGSEGV):
        return "It crashed with a segmentation fault."
    return ""


def _missing_import(package: BotPackage, module: str) -> str:
    if package.lone_file:
        remedy = "If it is your own, put both files in a folder with a bot.toml; otherwise it"
    else:
        remedy = "Put it in the bot's folder, or it"
    return f'It imports "{module}", which is not installed here. {remedy} must be installed in the arena\'s Python.'
