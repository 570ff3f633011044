"""Bots as people really ship them: finding, starting and building them, and explaining why one died."""

import os
import pickle
import shutil
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import bot_environment, build_bot, explain_failure, load_bot, this_platform
from arena_tournaments.bot_files.compiling import BuildFailed
from support.shipping import FOX, write_files


def start(package):
    return subprocess.run(
        package.command(), cwd=package.root, env=bot_environment(), capture_output=True, text=True, timeout=60
    )


def bot(folder, settings, files=None):
    return load_bot(write_files(folder, {"bot.toml": settings, **(files or {})}))


def hint(package):
    done = start(package)
    return explain_failure(package, done.stdout + done.stderr, done.returncode)


def test_a_python_file_is_a_bot_of_that_file_alone_named_after_its_stem(tmp_path):
    write_files(tmp_path, {"mon zèbre.py": "print('hi')", "other.py": ""})
    package = pickle.loads(pickle.dumps(load_bot(tmp_path / "mon zèbre.py")))
    assert (package.name, list(package.manifest()), package.games) == ("mon zèbre", ["mon zèbre.py"], ())
    assert start(package).stdout == "hi\n"
    assert load_bot(package.path) == package


def test_a_folder_is_named_by_its_bot_file_or_else_after_itself(tmp_path):
    assert load_bot(write_files(tmp_path / "Rüdiger 2", FOX)).name == "Rüdiger 2"
    named = bot(tmp_path / "b", 'format = 1\nname = "fox"\nrun = ["python3", "a b.py"]\ngames = ["Krass Kariert"]')
    assert (named.name, named.games) == ("fox", ("dealt",))
    assert load_bot(tmp_path / "b" / "bot.toml") == named


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_bot_file_reads_the_same_as_windows_saves_it(tmp_path, encoding):
    text = '\r\n  Name = "zèbre" \r\n\r\nRUN = "python bot.py"\r\nprotocol = "Stdio"\r\n'
    package = load_bot(write_files(tmp_path, {"Bot.toml": text.encode(encoding), "bot.py": ""}))
    assert package.name == "zèbre"
    assert package.command()[-4:] == ["arena_bots.stdio", "--", sys.executable, "bot.py"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('name = "fox"', '"run" is missing'),
        ('run = ""', "the command that starts the bot"),
        ('run = "cd src && python bot.py"', "Put the line in a script"),
        ('run = "python \'bot.py"', "quotation"),
        ('run = "x"\nbiuld = "make"', 'Did you mean "build"'),
        ('run = "x"\ngames = ["delt"]', 'Did you mean "dealt"'),
        ('run = "x"\nprotocol = "http"', "stdio"),
        ('run = "x"\nname = "ada/fox"', "no slash"),
        ('run = "x"\nformat = 2', "newer"),
    ],
)
def test_a_mistake_in_a_bot_file_is_named(tmp_path, text, cause):
    with pytest.raises(ArenaError, match=rf"bot\.toml.*{cause}"):
        bot(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "cause"), [("foxx.py", r'Did you mean ".*fox\.py"'), ("notes.txt", "not a bot"), (".", "no bot.toml")]
)
def test_a_path_that_is_no_bot_is_refused_with_what_would_work(tmp_path, name, cause):
    write_files(tmp_path, {"fox.py": "", "notes.txt": ""})
    with pytest.raises(ArenaError, match=cause):
        load_bot(tmp_path / name)


def test_junk_is_no_part_of_a_bot(tmp_path):
    junk = [".git/HEAD", ".venv/bin/x", "data/__pycache__/a.pyc", "node_modules/a/b.js", "__MACOSX/._bot.py", ".env"]
    junk += ["data/.DS_Store", "env/pyvenv.cfg", "env/lib/a.py", "results/arena.sqlite", "results/bots/x", "run.log"]
    littered = load_bot(write_files(tmp_path / "littered", {**FOX, **dict.fromkeys(junk, "x")}))
    assert littered.manifest().keys() == FOX.keys()
    assert littered.digest() == load_bot(write_files(tmp_path / "clean", FOX)).digest()


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("", "a.csv src/b.csv src/main.rs"),
        ('exclude = ["*.csv"]', "src/main.rs"),
        ('exclude = ["/a.csv", "src/*.rs"]', "src/b.csv"),
        ('exclude = "src/"', "a.csv"),
        ('include = ["*.csv"]', "a.csv"),
        ('include = ["**/*.csv"]', "a.csv src/b.csv"),
        ('include = ["src", "node_modules"]\nexclude = ["*.rs"]', "src/b.csv node_modules/x/i.js"),
    ],
)
def test_include_and_exclude_choose_among_files_but_the_program_always_stays(tmp_path, rule, kept):
    names = (
        "a.csv src/b.csv src/main.rs node_modules/x/i.js target/CACHEDIR.TAG target/release/fox target/release/fox.d"
    )
    package = bot(tmp_path, f'run = "./target/release/fox"\n{rule}', dict.fromkeys(names.split(), ""))
    assert set(package.manifest()) == {"bot.toml", "target/release/fox", *kept.split()}


def test_the_digest_follows_names_and_contents_but_not_times_or_modes(tmp_path):
    package = load_bot(write_files(tmp_path, FOX))
    first = package.digest()
    (tmp_path / "bot.py").chmod(0o700)
    os.utime(tmp_path / "bot.py", (1, 1))
    assert package.digest() == first
    (tmp_path / "bot.py").write_text("print('fix')\n")
    edited = package.digest()
    (tmp_path / "data").rename(tmp_path / "date")
    assert len({first, edited, package.digest()}) == 3


def test_a_folder_that_links_to_itself_is_refused(tmp_path):
    package = load_bot(write_files(tmp_path, FOX))
    (tmp_path / "loop").symlink_to(tmp_path)
    with pytest.raises(ArenaError, match="32 levels deep"):
        package.manifest()


@pytest.mark.parametrize(
    ("run", "name", "script"),
    [
        ("./start", "start", "#!/bin/sh\necho fox\n"),
        ("start.sh", "start.sh", "#!/usr/bin/env bash\r\nif true; then\r\n  python -c 'print(\"fox\")'\r\nfi\r\n"),
        ("sh start.sh fox", "start.sh", '\ufeffcd "$(dirname "$0")"\r\necho $1\r\n'),
        ("./bot.py", "bot.py", "#!/home/ada/bin/python3\r\nimport arena_bots\r\nprint('fox')\r\n"),
        ("bot.py", "bot.py", "print('fox')"),
        (".venv/bin/python bot.py", "bot.py", "print('fox')"),
        ("python zèbre.py", "zèbre.py", "print('fox')"),
        (unicodedata.normalize("NFD", "python zèbre.py"), "zèbre.py", "print('fox')"),
    ],
)
def test_a_script_starts_with_no_run_bit_and_with_windows_line_endings(tmp_path, run, name, script):
    done = start(bot(tmp_path, f'run = "{run}"', {name: script}))
    assert (done.stdout, done.stderr) == ("fox\n", "")


def test_a_binary_starts_with_no_run_bit(tmp_path):
    shutil.copyfile("/bin/sh", tmp_path / "fox")
    assert start(bot(tmp_path, "run = \"fox -c 'echo fox'\"")).stdout == "fox\n"


def test_no_file_outside_the_bot_is_read_to_make_its_command(tmp_path):
    write_files(tmp_path, {"private": "#!/bin/sh secret\r\nsecret\r\n"})
    for run in ("sh ../private", "../private", f"sh {tmp_path}/private", "sh '..\\private'"):
        assert "secret" not in " ".join(bot(tmp_path / "bot", f"run = '''{run} '''").command())


def test_a_bots_own_engine_and_bots_modules_hide_nothing(tmp_path):
    code = "import engine, bots, arena_engine, arena_bots\nprint(engine.WHO, bots.WHO)"
    files = {"bot.py": code, "engine.py": "WHO = 'mine'", "bots/__init__.py": "WHO = 'too'"}
    assert start(bot(tmp_path, 'run = "python bot.py"', files)).stdout == "mine too\n"


def test_a_file_may_be_named_like_a_standard_module(tmp_path):
    write_files(tmp_path, {"random.py": "import random\nprint(random.choice(['fox']))"})
    assert start(load_bot(tmp_path / "random.py")).stdout == "fox\n"


@pytest.mark.parametrize(
    ("header", "platform"),
    [
        (b"\xcf\xfa\xed\xfe\x0c\0\0\1", "macos-aarch64"),
        (b"MZ\x90\0", "windows"),
        (b"\x7fELF\2\1\1" + bytes(9) + b"\2\0\xf3\0", "linux-riscv64"),
    ],
)
def test_a_binary_for_another_platform_is_told_so(tmp_path, header, platform):
    package = bot(tmp_path, 'run = "./fox"', {"fox": header + bytes(64)})
    with pytest.raises(ArenaError, match=f"built for {platform}, but this machine is {this_platform()}"):
        package.command()
    assert platform in explain_failure(package, "", 126)


@pytest.mark.parametrize(
    ("run", "cause"),
    [("./fox", "Is it built"), ("python fox.py", "not among the bot's files"), ("no-such-vm x", "not installed")],
)
def test_a_missing_program_is_named(tmp_path, run, cause):
    with pytest.raises(ArenaError, match=cause):
        bot(tmp_path, f'run = "{run}"').command()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"bot.py": "import no_such_package.part"}, 'imports "no_such_package", which is not installed'),
        ({"bot.py": "from random import Random", "random.py": ""}, "random.py hides Python's own module"),
        ({"bot.py": "def choose(turn): ..."}, "call run(choose)"),
        ({"bot.py": "bytearray(2**60)"}, "out of memory"),
        ({"bot.py": "import os; os.kill(os.getpid(), 11)"}, "segmentation fault"),
    ],
)
def test_a_common_death_is_explained(tmp_path, files, expected):
    assert expected in hint(bot(tmp_path, 'run = "python bot.py"', files))


def test_a_bots_own_bug_gets_no_guess(tmp_path):
    assert hint(bot(tmp_path, 'run = "python bot.py"', {"bot.py": "1 / 0"})) == ""


def test_a_build_runs_in_the_folder_with_the_target_and_without_the_token(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "secret")
    package = bot(tmp_path, "run = 'x'\nbuild = 'echo $ARENA_TARGET $ARENA_TOKEN >> built'")
    build_bot(package)
    build_bot(package, "linux-aarch64")
    assert (tmp_path / "built").read_text().split() == [this_platform(), "linux-aarch64"]


def test_a_failed_build_gives_its_own_output(tmp_path):
    script = "echo compiling; printf '\\033[31mbot.c:3: error: no such card\\n' >&2; echo stopped; exit 3"
    with pytest.raises(BuildFailed, match=r"status 3: .*bot\.c:3: error: no such card") as failure:
        build_bot(bot(tmp_path, 'run = "x"\nbuild = ["sh", "build.sh"]', {"build.sh": script}))
    assert failure.value.output.startswith("compiling\n")
    assert "\033" not in failure.value.output


KEYS = st.sampled_from(["run", "name", "build", "games", "protocol", "include", "exclude", "format"])
TEXT = st.text('ab./*[]!- "\\é', max_size=8).map(lambda text: f"'{text}'")
VALUES = (
    TEXT
    | st.sampled_from(["1", "true", "{}", '"\\u0000"'])
    | st.lists(TEXT, max_size=3).map(",".join).map("[{}]".format)
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(run=VALUES, table=st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_bot_file_gives_a_bot_or_a_one_line_refusal(tmp_path_factory, run, table):
    text = "\n".join(f"{key} = {value}" for key, value in {"run": run, **table}.items())
    try:
        package = bot(tmp_path_factory.getbasetemp() / "any-bot", text, {"a": "", "b/a": ""})
        assert "bot.toml" in package.manifest()
        assert package.command()
    except ArenaError as error:
        assert str(error).isprintable()


@pytest.mark.parametrize("settings", [r'run = "python src\test.py"', "run = 'x'\n" + r'exclude = ["src\test.py"]'])
def test_a_windows_path_that_toml_reads_as_an_escape_gets_one_warning(tmp_path, caplog, settings):
    bot(tmp_path, settings)
    load_bot(tmp_path)
    (warning,) = caplog.messages
    assert r'in "src\test.py", TOML reads a backslash' in warning


def test_a_build_of_several_lines_gets_no_warning(tmp_path, caplog):
    assert bot(tmp_path, 'run = "x"\nbuild = """\nmake\nmake test"""').build == "make\nmake test"
    assert not caplog.messages
