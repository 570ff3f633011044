"""Each way of installing gives a working product. Each is tried with and without a compiler, on three Pythons in all.

They download the dependencies and compile the engine, so they run only in `make release-check`.
"""

import json
import shutil

import pytest

from arena_engine.games import GAMES
from support import ROOT, need
from support.browser import fetch
from support.installs import Environment, build, find_python, run, snapshot

pytestmark = [pytest.mark.release, pytest.mark.timeout(1800)]

NO_COMPILER = {"CC": "no-such-compiler", "CXX": "no-such-compiler"}
with_and_without_a_compiler = pytest.mark.parametrize(
    ("variables", "engine"), [({}, "compiled"), (NO_COMPILER, "interpreted")], ids=["compiler", "none"]
)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("repository"))


@pytest.fixture
def folder(tmp_path):
    """An environment takes most of a gigabyte, so it is not kept."""
    need("bwrap")
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.fixture
def clone(repository, folder):
    run("git", "clone", repository, folder / "my clone")
    return folder / "my clone"


def assert_it_works(installed, engine):
    assert f"({engine} engine)" in installed.arena("--version")

    tables = json.loads(installed.arena("demo", "--deals", 1, "--json"))["tables"]
    assert [table["game"] for table in tables] == list(GAMES)
    assert {(row["matches"], row["faults"]) for table in tables for row in table["rows"]} == {(4, 0)}

    installed.arena("new", "python", "fox")
    assert "Passed" in installed.arena("check", "fox")

    token = installed.arena("token", "add", "ada").strip()
    with installed.serving("--game", "take-that", "--house", "random", "--workers", "1") as (server, pages):
        assert "passed its trial" in installed.arena("submit", "fox", "--server", server, "--token", token)
        assert json.loads(installed.arena("info", "--json", "--server", server))["sandboxed"]
        for path in ("/", "/games/dealt/play", "/static/games/dealt.js"):
            assert fetch(pages + path).status == 200


def test_a_wheel_brings_its_compiled_engine_to_a_machine_with_no_compiler(folder):
    installed = Environment(folder)
    installed.install(build("wheel", ROOT, folder / "dist"), **NO_COMPILER)
    assert_it_works(installed, "compiled")


def test_a_wheel_that_was_built_with_no_compiler(repository, folder):
    installed = Environment(folder)
    installed.install(build("wheel", repository, folder / "dist", **NO_COMPILER))
    assert_it_works(installed, "interpreted")


@with_and_without_a_compiler
def test_an_sdist_on_python_3_11(repository, folder, variables, engine):
    installed = Environment(folder, find_python("3.11"))
    installed.install(build("sdist", repository, folder / "dist"), **variables)
    assert_it_works(installed, engine)


def test_pip_install_in_a_clone_on_python_3_12(clone, folder):
    installed = Environment(folder, find_python("3.12"), with_pip=True)
    run(installed.root / "bin" / "pip", "install", ".", cwd=clone)
    assert run("git", "status", "--porcelain", cwd=clone).stdout == ""
    shutil.rmtree(clone)
    assert_it_works(installed, "compiled")


@with_and_without_a_compiler
def test_a_git_url_on_python_3_13(clone, folder, variables, engine):
    # Each case has a clone of its own, since an installer keeps the wheel that it built for an address.
    installed = Environment(folder, find_python("3.13"))
    installed.install(f"git+{clone.as_uri()}", **variables)
    assert_it_works(installed, engine)


@with_and_without_a_compiler
def test_make_demo_in_a_fresh_clone(clone, variables, engine):
    printed = run("make", "demo", cwd=clone, **variables).stdout
    assert f"({engine} engine)" in printed
    assert all(f"{game}, 4 players" in printed for game in GAMES)
    assert run("git", "status", "--porcelain", cwd=clone).stdout == ""
