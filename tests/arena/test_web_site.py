"""`arena site`: what it writes, and what it leaves alone."""

import re

import pytest

from arena.static_site import write_site
from arena_engine.errors import ArenaError
from arena_engine.games import GAMES
from arena_tournaments.store.database import Database
from support import arena, refusal, web


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return web.filled_store(tmp_path_factory.mktemp("data"))


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_every_link_leads_to_a_file_of_the_site(db, tmp_path):
    done = arena("site", web.CUP_NAME, tmp_path / "a site", "--replays", 23, "--data", db.folder)
    assert done.stdout == f"{tmp_path / 'a site/index.html'}\n"
    written = files(tmp_path / "a site")
    links = {link for text in written.values() for link in re.findall(r'(?:href|src)="([^"#]+)', text)}
    assert links == set(written) - {".arena-site", "static/bracket.css", "static/bracket.js", "static/general.js"}
    # Whole deals only, and one from each table.
    replays = sorted(name.split("-")[1] for name in written if name.startswith("replay-"))
    assert replays == sorted("12345" * 4)
    assert "20 replays" in done.stderr


@pytest.mark.parametrize("name", [web.CUP_NAME, "ladder"])
def test_a_site_holds_no_secret(db, tmp_path, name):
    write_site(db, name, tmp_path, 48)
    text = "".join(files(tmp_path).values())
    assert "⚠ error" in text
    for secret in (web.LOG, "bot printed", "hidden place", "unlisted", str(db.folder)):
        assert secret not in text


def test_a_site_is_of_all_the_results_so_far(tmp_path):
    db = Database(tmp_path / "data", create=True)
    cup = web.new_tournament(db, "cup", [GAMES["dealt"].setup()], "abcd", 9)
    web.play_deals(db, cup, cup.events[0], [(1, 2, 3, 4)] * 2)
    write_site(db, "cup", tmp_path / "site", 0)
    page = (tmp_path / "site/table-1.html").read_text()
    assert "8 matches on 2 deals" in page
    assert "data-live" not in page


def test_writing_again_replaces_only_the_earlier_site(db, tmp_path):
    (tmp_path / "static").mkdir()
    own = {"notes.txt": "mine", "static/logo.svg": "mine", "replay-9-9-9.html": "mine"}
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    write_site(db, "ladder", tmp_path, 8)
    write_site(db, "ladder", tmp_path, 4)
    written = files(tmp_path)
    assert own.items() <= written.items()
    assert sum(name.startswith("replay-6") for name in written) == 4


def test_a_file_in_the_way_stops_it_before_anything_is_written(db, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "index.html is in the way" in refusal("site", "ladder", tmp_path, "--data", db.folder)
    assert files(tmp_path) == {"index.html": "mine"}


def test_it_touches_nothing_outside_its_folder(db, tmp_path):
    site, outside = tmp_path / "site", tmp_path / "outside.txt"
    site.mkdir()
    outside.write_text("mine")
    (site / "up").symlink_to(tmp_path)
    (site / ".arena-site").write_text(f"../outside.txt\n{outside}\nup/outside.txt\n")
    write_site(db, "ladder", site, 0)
    (site / "index.html").unlink()
    (site / "index.html").symlink_to(outside)
    with pytest.raises(ArenaError, match="is in the way"):
        write_site(db, "ladder", site, 0)
    assert outside.read_text() == "mine"


def test_a_wrong_name_or_folder_is_one_line(db, tmp_path):
    assert 'Did you mean "ladder"' in refusal("site", "lader", tmp_path / "site", "--data", db.folder)
    assert not (tmp_path / "site").exists()
    (tmp_path / "file").touch()
    with pytest.raises(ArenaError, match="cannot be written"):
        write_site(db, "ladder", tmp_path / "file", 0)
