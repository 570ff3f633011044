"""The wheel holds all that the product needs and nothing else, and runs away from the checkout."""

import json
import site
import zipfile
from pathlib import Path, PurePosixPath

import pytest

from arena_engine import COMPILED, native
from support import ROOT, unavailable
from support.installs import Environment, build, run, source_files

PACKAGES = ("arena", "arena_tournaments", "arena_bots", "arena_protocol", "arena_engine")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    if not COMPILED:
        unavailable("needs the compiled engine: run `python hatch_build.py`")
    return build("wheel", ROOT, tmp_path_factory.mktemp("dist"))


def place_in_wheel(source):
    parts = PurePosixPath(source).parts
    if parts[:2] == ("bots", "starters"):
        return "/".join(("arena_bots", *parts[1:]))
    return "/".join(parts[1:]) if len(parts) > 2 and parts[1] in PACKAGES and parts[0] != "tests" else None


def test_it_holds_the_packages_the_starters_and_one_compiled_engine(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    sources = set(filter(None, map(place_in_wheel, source_files())))
    libraries = {path.relative_to(native.PACKAGE.parent).as_posix() for path in native.build_folder().rglob("*.so")}
    assert sorted(name for name in names if ".dist-info/" not in name) == sorted(sources | libraries)
    assert {"arena/web/templates/base.html", "arena_bots/starters/go/.gitignore"} <= sources
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in names)
    assert "-none-any" not in wheel.name


def test_it_runs_outside_the_checkout(wheel, tmp_path):
    installed = Environment(tmp_path)
    installed.install("--no-deps", "--no-index", wheel)
    # This lends it the dependencies. It does not lend the checkout, whose own .pth file is not read this way.
    (own_packages,) = installed.root.glob("lib/*/site-packages")
    (own_packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    places = run(
        installed.python, "-c", f"for name in {PACKAGES}: print(__import__(name).__file__)", cwd=installed.work
    )
    assert {Path(line).parents[1] for line in places.stdout.splitlines()} == {own_packages}

    assert "(compiled engine)" in installed.arena("--version")
    installed.arena("new", "go", "gopher")
    assert (installed.work / "gopher/proto/arena_protocol/v1/play.proto").is_file()
    tables = json.loads(installed.arena("demo", "--deals", 1, "--workers", 0, "--json"))["tables"]
    assert {(row["matches"], row["faults"]) for table in tables for row in table["rows"]} == {(4, 0)}
    installed.arena("site", "demo", "public", "--replays", 1)
    assert (installed.work / "public/static/games/dealt.js").is_file()
