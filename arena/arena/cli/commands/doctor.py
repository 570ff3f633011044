"""`arena doctor`."""

import json
from dataclasses import asdict

import typer

from arena.cli.options import SETUP, Json


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=SETUP)(doctor)


def doctor(as_json: Json = False) -> None:
    """Check the engine, Ray, the sandbox and the toolchains, and say how to mend each."""
    from arena import doctor as checks

    ray = checks.check_ray()
    findings = [checks.check_system(), checks.check_engine(), ray, checks.check_sandbox()]
    findings += map(checks.check_toolchain, checks.TOOLCHAINS)
    if as_json:
        print(json.dumps({"checks": [asdict(finding) for finding in findings]}, indent=2))
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'missing':<9}{finding.part:<12}{finding.detail}")
    # Tournaments need Ray. All the rest is for speed, for contests or for one language.
    raise typer.Exit(0 if ray.ok else 1)
