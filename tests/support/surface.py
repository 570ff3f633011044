"""The public surface as sets of one-line facts. A later release keeps the promise if it has all of an earlier one's.

The exception is a fact of the form "X needs Y": there a new one is the break.
"""

import gzip
import importlib
import inspect
import json
import os
import re
import subprocess
import sys
import zlib

import typer

from arena.cli import build_app
from arena_bots import training
from arena_engine import View, playout
from arena_engine.games import GAMES
from support import ROOT

NEEDS = " needs "
LAYERS = ("arena", "tournaments", "bots", "proto", "engine")
# The keys of these JSON objects are data.
MAPS = ("options", "fault_kinds", "runtimes", "packages", "by_game", "nodes")


def breaks(kept, now):
    """The facts that have gone, and the new demands of things that were there before."""
    demands = {fact for fact in now - kept if NEEDS in fact and fact.partition(NEEDS)[0] in kept}
    return sorted({f"gone: {fact}" for fact in kept - now if NEEDS not in fact} | {f"new: {fact}" for fact in demands})


def read_facts(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return {line.rstrip("\n") for line in lines}


def listed(heading):
    """A table of docs/stability.md, by its first heading: the code words of each row, by the row's first cell."""
    (table,) = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", (ROOT / "docs/stability.md").read_text(), re.M)
    rows = (line.split("|") for line in table.splitlines())
    return {row[1].strip(" `"): re.findall(r"`([^`]+)`", row[2]) for row in rows}


def python_facts():
    """Compiled functions do not show all of their signatures, so this asks an interpreted engine."""
    code = "from support.surface import _python_facts; print(*_python_facts(), sep='\\n')"
    env = {**os.environ, "ARENA_ENGINE": "interpreted", "PYTHONPATH": str(ROOT / "tests")}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines())


def _python_facts():
    members = listed("Class")
    for module, names in listed("Module").items():
        for name in names:
            yield from _describe(
                f"{module}.{name}", getattr(importlib.import_module(module), name), members.pop(name, [])
            )
    assert not members, f"no module has {list(members)}"


def _describe(path, thing, members):
    yield path
    if inspect.isfunction(thing):
        yield from signature_facts(path, thing)
    if not inspect.isclass(thing):
        return
    yield from (f"{path} is a {base.__name__}" for base in thing.__mro__[1:-1])
    if issubclass(thing, View):
        yield from (f"{path}.{field}" for field in thing.field_names())
    # An observer's attributes exist only on an instance.
    holder = training.observer("take-that") if thing is training.Observer else thing
    for member in members:
        assert hasattr(holder, member) or member in thing.__annotations__, f"{path} has no {member}"
        yield f"{path}.{member}"
        if inspect.isroutine(method := getattr(thing, member, None)):
            yield from signature_facts(f"{path}.{member}", method)


def signature_facts(path, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{path} takes any {each.kind.description}"
            continue
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{path} takes {each.name} at {place}"
        if each.kind is not each.POSITIONAL_ONLY:
            yield f"{path} takes {each.name} by name"
        yield f"{path}{NEEDS}{each.name}" if each.default is each.empty else f"{path} has {each.name}={each.default!r}"


def command_facts(app=None):
    return set(_command_facts("arena", typer.main.get_command(app or build_app())))


def _command_facts(path, command):
    yield path
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        names = [f"argument {arguments.index(each) + 1}"] if each in arguments else [*each.opts, *each.secondary_opts]
        for name in names:
            yield f"{path} {name}" + ("" if each in arguments or each.is_flag else " VALUE")
            if each.multiple or each.nargs == -1:
                yield f"{path} {name} can be repeated"
            if each.envvar:
                yield f"{path} {name} comes from {each.envvar}"
        if each.required:
            yield f"{path}{NEEDS}{names[0]}"
    for name, below in getattr(command, "commands", {}).items():
        yield from _command_facts(f"{path} {name}", below)


def variables():
    sources = (path for layer in LAYERS for path in (ROOT / layer).glob("arena*/**/*.py"))
    return {name for path in sources for name in re.findall(r'"(ARENA_[A-Z_]+)"', path.read_text())}


def game_facts():
    return {f"{game.id} {fact}" for game in GAMES.values() for fact in _game_facts(game)}


def _game_facts(game):
    yield from (f"is called {title}" for title in game.titles)
    yield from (f"seats {players}" for players in game.seats)
    yield from (f"has the option {option.name}={json.dumps(option.default)}" for option in game.options)
    yield from (f"card {code} is {name}" for code, name in game.card_names.items())
    for move in range(game.move_count):
        yield f"move {move} is {game.move_name(move)}"
        yield from (f"move {move} has {part} {value}" for part, value in game.move_parts(move).items())
    for seed in (1, 2**127):
        state = game.setup().new_game(seed)
        yield f"deals seed {seed} as {state.shuffles()[0]}"
    yield from (f"position has {key}" for key in state.position())
    yield from _observation_facts(game)


def _observation_facts(game):
    """A trained policy depends on every number of its observation."""
    eyes, state, views = training.observer(game.id), game.setup().new_game(1), []
    for move in playout(state.clone(), 1)[:60]:
        views.append(eyes.observe(state.view(state.seat())))
        state.apply(move)
    yield f"is observed as {eyes.size} numbers"
    for field, place in eyes.layout.items():
        checksum = zlib.crc32(json.dumps([view[place].tolist() for view in views]).encode())
        yield f"has {field} observed at {place.start}:{place.stop}, with checksum {checksum:08x}"


def json_facts(source, value, path=""):
    """Each key of a JSON value, and the type of what it holds unless that is null."""
    kind = {dict: "object", list: "list", str: "text", bool: "boolean", int: "number", float: "number"}.get(type(value))
    facts = {f"{source}: {path or '.'}", *([f"{source}: {path or '.'} is {kind}"] if kind else [])}
    if kind == "list":
        facts = facts.union(*(json_facts(source, item, f"{path}[]") for item in value))
    elif kind == "object" and path.rpartition(".")[2] not in MAPS:
        facts = facts.union(*(json_facts(source, item, f"{path}.{key}") for key, item in value.items()))
    return facts
