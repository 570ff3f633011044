"""`arena verify`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import DEFAULT_DATA, Data, Json, RecordedGames


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `arena export` wrote of a finished final.")],
    commitment: Annotated[
        list[str] | None,
        typer.Option(metavar="HEX", help="One that you saw published. Repeatable, for a final that was extended."),
    ] = None,
    json: Json = False,
    game: RecordedGames = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Check every deal of a final against the commitment that its server published."""
    from json import dumps

    from arena.cli.display import local_time
    from arena.cli.own_games import OwnGames
    from arena_engine.errors import counted
    from arena_tournaments.model.text import printable
    from arena_tournaments.readers.verification import NotVerified, Verification

    try:
        checked = Verification(file, [each.strip().lower() for each in commitment or ()], OwnGames(game, data))
    except NotVerified as error:
        reason = printable(str(error))
        print(
            dumps({"verified": False, "reason": reason}) if json else f"Not verified. {reason[0].upper()}{reason[1:]}"
        )
        raise typer.Exit(1) from None
    proof = checked.proof
    games = [each.game for each in proof.games]
    if json:
        found = {"deals": checked.deals, "matches": checked.matches, "games": games}
        found |= {"with_fresh_cards": checked.with_fresh_cards}
        commitments = [each.commitment for each in proof.secrets]
        entries = [entry.model_dump() for entry in proof.entries]
        print(dumps({"verified": True, **found, "commitments": commitments, "entries": entries}))
        return
    print(
        printable(
            f"Verified: {counted(checked.matches, 'match')} on {counted(checked.deals, 'deal')} of {', '.join(games)}."
        )
    )
    for each in proof.secrets:
        print(f"From deal {each.first_deal}: commitment {each.commitment}, dated {local_time(each.published)}")
    for entry in (entry for entry in proof.entries if entry.digest):
        print(printable(f"Entry {entry.digest} {entry.bot} v{entry.version}"))
    if checked.with_fresh_cards:
        print(f"A bot dialled in to {counted(checked.with_fresh_cards, 'match')}, whose cards come from no key.")
    if not commitment:
        print("This holds only if that is the commitment you saw before the deadline. Give it with --commitment.")
    print("It does not prove that the bots made these moves, or that the organiser kept the secret to itself.")
