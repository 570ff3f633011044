"""Bots that bring packages, or a model that is loaded once. pip sees only a folder of wheels that the test made."""

import json
from importlib import metadata

import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import load_bot
from arena_tournaments.bot_files.requirements import installed
from arena_tournaments.model.faults import HostFailure
from support import arena, need
from support.referee import KIT, kit_bot, pids_in
from support.server import SMALL, Server, zipped


def add_wheel(index, name, version, needs=""):
    about = f"{name}-{version}.dist-info"
    requires = f"Requires-Dist: {needs}\n" if needs else ""
    files = {
        f"{name}.py": f"VERSION = {version!r}\n" + (f"import {needs}\n" if needs else ""),
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/RECORD": "",
    }
    (index / f"{name}-{version}-py3-none-any.whl").write_bytes(zipped(files))


@pytest.fixture
def index(tmp_path, monkeypatch):
    (index := tmp_path / "index").mkdir()
    for name, value in {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": index, "ARENA_CACHE": tmp_path / "cache"}.items():
        monkeypatch.setenv(name, str(value))
    add_wheel(index, "librt", metadata.version("librt"))
    add_wheel(index, "feathers", "1.0")
    add_wheel(index, "wings", "1.0", needs="feathers")
    add_wheel(index, "wings", "2.0")
    return index


def bot_needing(folder, requirement):
    folder.mkdir(exist_ok=True)
    (folder / "bot.py").write_text(KIT.format(setup="import wings; assert wings.VERSION == '1.0'", body=""))
    (folder / "bot.toml").write_text(f'run = "python bot.py"\nrequirements = [{json.dumps(requirement)}]')
    return folder


def test_they_are_installed_once_and_the_sandbox_shows_them(tmp_path, index):
    need("bwrap")
    check = ("check", bot_needing(tmp_path / "owl", "wings==1.0"), "--game", "thirteen", "--deals", 1)
    assert "Passed" in arena(*check, cwd=tmp_path).stdout
    for wheel in index.iterdir():
        wheel.unlink()
    assert "Passed" in arena(*check, "--sandbox", cwd=tmp_path).stdout


def test_a_package_with_no_wheel_is_the_bots_fault_and_a_missing_index_is_not(index):
    (index / "claws-1.0.tar.gz").write_bytes(b"")
    with pytest.raises(ArenaError, match=r"claws.*Only wheels"):
        installed(["claws"])
    for wheel in index.iterdir():
        wheel.unlink()
    with pytest.raises(HostFailure, match="pip cannot install"):
        installed(["wings"])


@pytest.mark.parametrize("line", ["-e .", "--index-url=x", "a @ file:///a.whl", "./a", "a.whl", "requirements.txt"])
def test_only_names_and_versions_are_taken(tmp_path, line):
    with pytest.raises(ArenaError, match="is not a package"):
        load_bot(bot_needing(tmp_path, line))


@pytest.mark.parametrize("allowed", [False, True])
def test_a_server_installs_them_only_if_the_organiser_allows(tmp_path, index, allowed):
    need("bwrap")
    with Server(tmp_path, *SMALL, "--workers", 0, *["--allow-requirements"] * allowed) as server:
        sound = server.arena("ada", "submit", bot_needing(tmp_path / "owl", "wings==1.0"), check=False)
        assert ("passed" if allowed else "--allow-requirements") in sound.stdout + sound.stderr
        if allowed:
            unsound = server.arena("bo", "submit", bot_needing(tmp_path / "owl", "claws"), check=False)
            assert unsound.returncode == 1 and "requirements cannot be installed" in unsound.stdout + unsound.stderr


def test_a_trusted_bot_has_one_process_plays_the_same_games_and_its_table_says_so(tmp_path):
    results = []
    for shared in ("true", "false"):
        (pids := tmp_path / shared).mkdir()
        bot = kit_bot(tmp_path, "net", setup=f"open(os.path.join({str(pids)!r}, str(os.getpid())), 'w')")
        bots = ("--bot", f"{bot}:one_process={shared}", "--bot", "random")
        done = arena(
            "run", *bots, "--game", "thirteen", "--deals", 3, "--seed", 1, "--workers", 0, "--json", cwd=pids.parent
        )
        (table,) = json.loads(done.stdout)["tables"]
        results.append([row["elo"] for row in table["rows"]])
        assert len(pids_in(pids)) == (1 if shared == "true" else 8)
        assert any("Trusted" in note for note in table["notes"]) == (shared == "true")
    assert results[0] == results[1]
