"""The `arena` command."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated, Any, NoReturn

import typer

import arena_engine
from arena.cli.commands import (
    bots,
    challenge,
    disputes,
    enter,
    games,
    machine,
    milestones,
    organise,
    oversight,
    research,
    results,
    roster,
    run,
    serve,
    workbench,
)
from arena.terminal import INTERRUPTED
from arena_engine.errors import ArenaError

MISTAKE = 2
NEED_THE_FULL_INSTALL = (
    "bench",
    "cluster",
    "compare",
    "demo",
    "doctor",
    "extend",
    "rate",
    "resume",
    "review",
    "run",
    "serve",
    "site",
    "tune",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"Card Arena {version('card-arena')} ({'compiled' if arena_engine.COMPILED else 'interpreted'} engine)")
        raise typer.Exit


def build_app() -> typer.Typer:
    """The app with every module of `arena.cli.commands` registered."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def arena(
        context: typer.Context,
        _version: Annotated[
            bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and engine.")
        ] = False,
    ) -> None:
        """Tournaments, courses and contests for bots that play hidden-information card games."""
        if context.invoked_subcommand in NEED_THE_FULL_INSTALL:
            from arena.contest.small_install import check_full_install

            check_full_install(context.invoked_subcommand)

    # In the order of `arena --help`.
    for module in (
        run,
        results,
        games,
        workbench,
        research,
        serve,
        organise,
        roster,
        oversight,
        milestones,
        disputes,
        enter,
        bots,
        challenge,
        machine,
    ):
        module.register(app)
    return app


def main() -> NoReturn:
    """Runs a command. A user's mistake is one line and status 2; our own bugs keep their traceback."""
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        command = typer.main.get_command(build_app())
        _hide_flag_types(command)
        status = command(sys.argv[1:] or ["--help"], prog_name="arena", standalone_mode=False)
        sys.stdout.flush()
    except ArenaError as error:
        # A failed build brings what it printed.
        if output := getattr(error, "output", ""):
            print(output.rstrip(), file=sys.stderr)
        _refuse(str(error))
    except typer.TyperException as error:
        _refuse(error.format_message())
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    sys.exit(status if isinstance(status, int) else 0)


def _hide_flag_types(command: Any) -> None:
    """Typer shows a flag that takes no value as `--json <bool>`, even its own `--help`, unless it has a metavar."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for each in getattr(command, "commands", {}).values():
        _hide_flag_types(each)


def _refuse(message: str) -> NoReturn:
    print(" ".join(message.splitlines()), file=sys.stderr)
    sys.exit(MISTAKE)
