"""Packing bots, unpacking strangers' archives, and the cache on each machine."""

import gzip
import io
import os
import stat
import tarfile
import tempfile
import time
import unicodedata
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import cache, load_bot, materialise, pack, unpack
from arena_tournaments.bot_files.limits import MIB
from support import FULL
from support.shipping import FOX, tarred, write_files, zipped

both_formats = pytest.mark.parametrize("archived", [zipped, tarred])
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=3000 if FULL else 200)


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path_factory.mktemp("cache")))


def refusal(archive, folder):
    """The reason for refusing, once it is seen that nothing was left behind."""
    with pytest.raises(ArenaError) as error:
        unpack(archive, folder / "uploads" / "bot")
    assert list(folder.rglob("*")) == [folder / "uploads"]
    assert str(error.value).isprintable()
    return str(error.value)


def zip_link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member, "../outside"


def tar_special(name, kind):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, "../outside"
    return member, ""


def test_a_pack_depends_on_names_and_contents_alone(tmp_path):
    one, other = write_files(tmp_path / "one", FOX), write_files(tmp_path / "other", dict(reversed(FOX.items())))
    os.utime(other / "bot.py", (10**9, 10**9))
    (other / "bot.py").chmod(0o600)
    assert pack(load_bot(one)) == pack(load_bot(other))


@both_formats
@pytest.mark.parametrize("files", [FOX, {"fox.py": "print(1)"}], ids=["folder", "file"])
@pytest.mark.parametrize("around", ["", "./", "my fox/", "Downloads/my fox/"])
def test_the_digest_is_the_same_however_the_bot_arrives(tmp_path, archived, files, around):
    folder = write_files(tmp_path / "fox", files)
    original = load_bot(folder if "bot.toml" in files else folder / "fox.py")
    junk = {f"__MACOSX/{around}._bot.py": "", f"{around}.git/HEAD": "", ".DS_Store": ""}
    arrived = unpack(archived({around + name: content for name, content in files.items()} | junk), tmp_path / "new")
    assert arrived.digest() == original.digest() == unpack(pack(original), tmp_path / "again").digest()
    assert sum(path.is_file() for path in (tmp_path / "new").rglob("*")) == len(files)


def test_an_archive_can_be_named_as_a_bot(tmp_path):
    wrapped = {f"renard/{name}": content for name, content in FOX.items()}
    write_files(tmp_path, {"fox.tar.gz": tarred(FOX), "v2.ZIP": zipped(wrapped), "bad.zip": "text"})
    assert [load_bot(tmp_path / name).name for name in ("fox.tar.gz", "v2.ZIP")] == ["fox", "renard"]
    assert load_bot(tmp_path / "v2.ZIP").manifest().keys() == FOX.keys()
    with pytest.raises(ArenaError, match=r"bad\.zip: the archive is neither"):
        load_bot(tmp_path / "bad.zip")


def test_names_arrive_whole_from_macos_and_windows(tmp_path):
    name = unicodedata.normalize("NFD", "zèbre.txt").encode()
    unflagged = zipped({**FOX, "?" * len(name): "", "lib\\util.py": ""}).replace(b"?" * len(name), name)
    assert unpack(unflagged, tmp_path / "bot").manifest().keys() == {*FOX, "zèbre.txt", "lib/util.py"}


def test_links_in_a_forgotten_virtual_environment_do_no_harm(tmp_path):
    archive = zipped({**FOX, "env/pyvenv.cfg": ""}, zip_link(".venv/bin/python"), zip_link("env/bin/python"))
    unpack(archive, tmp_path / "bot")
    assert sorted(os.listdir(tmp_path / "bot")) == ["bot.py", "bot.toml", "data"]


def test_unpacked_files_can_be_run_and_keep_no_special_bits(tmp_path):
    member = tarfile.TarInfo("fox")
    member.mode = 0o4600
    unpack(tarred(FOX, (member, "x")), tmp_path / "bot")
    assert stat.S_IMODE((tmp_path / "bot" / "fox").stat().st_mode) == 0o755


@both_formats
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../outside", "leads out"),
        ("data/../../outside", "leads out"),
        ("..\\outside", "leads out"),
        (".git/../../outside", "leads out"),
        ("{tmp}/outside", "absolute path"),
        ("C:\\outside", "absolute path"),
        ("bot.py", "twice"),
        ("./data//weights.bin", "twice"),
        ("BOT.TOML", "twice"),
        ("bot.py/inner", "both a file and a folder"),
        ("d/" * 32 + "file", "the limit is 32"),
        (".git/" * 100 + "file", "far past the limits"),
        ("n" * 256, "too long"),
        ("red\033[31m", "control character"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_name_is_refused(tmp_path, archived, name, cause):
    assert cause in refusal(archived(FOX, (name.format(tmp=tmp_path), "x")), tmp_path)


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (lambda: zipped(FOX, zip_link("link")), "is a link"),
        (lambda: zipped({}, zip_link("bot.toml")), "is a link"),
        (lambda: tarred(FOX, tar_special("link", tarfile.SYMTYPE)), "is a link"),
        (lambda: tarred(FOX, tar_special("link", tarfile.LNKTYPE)), "is a link"),
        (lambda: tarred(FOX, tar_special("device", tarfile.CHRTYPE)), "special file"),
        (lambda: tarred(FOX, tar_special("pipe", tarfile.FIFOTYPE)), "special file"),
        (lambda: zipped(FOX, method=zipfile.ZIP_BZIP2), "other than deflate"),
        (lambda: zipped({}), "no files"),
        (lambda: zipped({"a.py": "", "b.py": ""}), "no bot.toml"),
        (lambda: zipped({"bot.toml": "run ="}), "bot.toml, line 1"),
        (lambda: zipped(FOX)[:-30], "damaged"),
        (lambda: tarred(FOX)[:-6], "damaged"),
        (lambda: gzip.compress(b"not a tar" * 100), "damaged"),
        (lambda: b"", "neither a zip nor a tar.gz"),
    ],
)
def test_an_archive_that_is_not_plain_files_is_refused(tmp_path, archive, cause):
    assert cause in refusal(archive(), tmp_path)


@both_formats
def test_too_many_files_are_refused(tmp_path, archived):
    files = {**FOX, **{f"f{number}": "" for number in range(10_001 - len(FOX))}}
    assert "10,001 files; the limit is 10,000" in refusal(archived(files), tmp_path)


@both_formats
def test_a_small_archive_of_too_many_bytes_is_refused(tmp_path, archived):
    archive = archived({**FOX, "zeros": bytes(200 * MIB)})
    assert len(archive) < 2 * MIB
    assert 'the limit is 200 MiB. Its largest file is "zeros"' in refusal(archive, tmp_path)


@pytest.mark.parametrize(
    ("kind", "cause"), [(tarfile.REGTYPE, "over 512 MiB"), (tarfile.GNUTYPE_LONGNAME, "headers are too large")]
)
def test_a_tar_header_that_claims_a_huge_size_is_refused_unread(tmp_path, kind, cause):
    member = tarfile.TarInfo(".git/huge")
    member.type, member.size = kind, 2**32
    assert cause in refusal(gzip.compress(member.tobuf(tarfile.GNU_FORMAT)), tmp_path)


def test_a_zip_of_too_many_entries_is_refused_unread(tmp_path):
    record = ZIP[ZIP.rindex(b"PK\1\2") : ZIP.rindex(b"PK\5\6")]
    assert "over 100,000 entries" in refusal(ZIP.replace(record, record * 100_000), tmp_path)


@pytest.mark.parametrize("stage", ["entries", "archive"])
def test_an_archive_that_is_slow_to_look_through_is_given_up(tmp_path, monkeypatch, stage):
    monkeypatch.setattr(f"arena_tournaments.bot_files.{stage}.MAX_LISTING_SECONDS", -1)
    assert "over -1 s" in refusal(tarred(FOX), tmp_path)


def test_a_zip_that_understates_a_size_is_refused(tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("fox.py", bytes(MIB))
        writer.getinfo("fox.py").file_size = 10
    assert "damaged" in refusal(buffer.getvalue(), tmp_path)


def test_a_folder_past_the_limits_is_not_packed(tmp_path):
    package = load_bot(write_files(tmp_path, FOX))
    os.truncate(tmp_path / "data" / "weights.bin", 201 * MIB)
    with pytest.raises(ArenaError, match=r'limit is 200 MiB\. Its largest file is "data/weights\.bin"'):
        pack(package)


ZIP, TAR = zipped(FOX), gzip.decompress(tarred(FOX))


@seeded
@given(
    is_zip=st.booleans(), edits=st.lists(st.tuples(st.integers(0, 3071), st.integers(0, 255)), min_size=1, max_size=4)
)
def test_a_damaged_archive_is_unpacked_or_refused_cleanly(is_zip, edits):
    content = bytearray(ZIP if is_zip else TAR)
    for position, byte in edits:
        content[position % len(content)] = byte
    with tempfile.TemporaryDirectory() as folder:
        try:
            package = unpack(bytes(content) if is_zip else gzip.compress(content), Path(folder, "bot"))
            assert package.manifest()
            assert os.listdir(folder) == ["bot"]
        except ArenaError as error:
            assert str(error).isprintable()
            assert os.listdir(folder) == []


PARTS = st.sampled_from(
    ["a", "b c", "é", "e\u0301", "..", ".", "", ".git", "node_modules", "CACHEDIR.TAG", "x.py", "\\"]
)


@seeded
@given(
    archived=st.sampled_from([zipped, tarred]), names=st.lists(st.lists(PARTS, min_size=1, max_size=3).map("/".join))
)
def test_whatever_is_unpacked_stays_in_its_folder_and_packs_to_the_same_bot(archived, names):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "a", "b", "c", "bot")
        try:
            package = unpack(archived(FOX, *((name, "x") for name in names if name)), folder)
        except ArenaError:
            package = None
        written = {path for path in Path(scratch).rglob("*") if path.is_file()}
        assert written == (set(package.files().values()) if package else set())
        if package:
            assert unpack(pack(package), Path(scratch, "again")).digest() == package.digest()


class Shelf:
    """A bot that counts how often it is fetched."""

    def __init__(self, folder, files=FOX):
        self.package = load_bot(write_files(folder, files))
        self.fetches = 0

    def fetch(self):
        self.fetches += 1
        time.sleep(0.05)
        return pack(self.package)

    def materialise(self, _=None):
        return materialise(self.package.digest(), self.fetch)


def test_workers_that_want_a_bot_at_once_fetch_it_once_into_a_private_folder(tmp_path):
    shelf = Shelf(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        (copy,) = set(pool.map(shelf.materialise, range(8)))
    assert (shelf.fetches, copy.manifest()) == (1, shelf.package.manifest())
    assert stat.S_IMODE(cache.cache_folder().stat().st_mode) == 0o700
    assert copy.root.is_relative_to(cache.cache_folder())


def test_a_cached_bot_that_lost_a_file_is_fetched_again(tmp_path):
    shelf = Shelf(tmp_path)
    (shelf.materialise().root / "bot.py").unlink()
    assert shelf.materialise().manifest() == shelf.package.manifest()
    assert shelf.fetches == 2


@pytest.mark.parametrize(("digest", "cause"), [("0" * 64, "not the ones"), ("../elsewhere", "not a bot's digest")])
def test_files_are_never_cached_under_another_digest(digest, cause):
    with pytest.raises(ArenaError, match=cause):
        materialise(digest, lambda: zipped(FOX))
    assert not any(path.is_dir() for path in cache.cache_folder().iterdir())


def test_a_full_cache_drops_the_bots_used_longest_ago_but_none_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 250_000)
    shelves = [Shelf(tmp_path / name, {f"{name}.py": bytes(100_000)}) for name in "abcd"]
    roots = [shelf.materialise().root for shelf in shelves[:3]]
    assert all(root.exists() for root in roots)
    for root, last_use in zip(roots, (300, 100, 200), strict=True):
        os.utime(root.parent, (last_use, last_use))
    shelves[3].materialise()
    assert [root.exists() for root in roots] == [True, False, False]
