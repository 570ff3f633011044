"""Builds of one source file, by real compilers in the real sandbox."""

import socket
import threading
from dataclasses import replace

import pytest

from arena_tournaments.bot_files import compiling, load_bot, unpack
from arena_tournaments.bot_files.compiling import BuildFailed, Compiler
from arena_tournaments.bot_files.languages import LANGUAGES, Language
from arena_tournaments.bot_files.limited_run import BuildLimits
from arena_tournaments.bot_files.limits import MIB
from arena_tournaments.bot_files.recipes import Recipe
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.sandbox import bubblewrap
from arena_tournaments.sandbox.sandbox import Sandbox
from support import need
from support.programs import COMPILERS

ENDLESS = """
constexpr long spin(long seed) { for (long i = 0; i < 200000; ++i) seed = (seed * 31 + i) % 1000003; return seed; }
template <long A, long B> struct Both { static constexpr long value = Both<A, (A + B) / 2>::value + Both<(A + B) / 2 + 1, B>::value; };
template <long A> struct Both<A, A> { static constexpr long value = spin(A); };
int main() { return Both<0, 1000000>::value; }
"""  # noqa: E501
FLOOD = "#if __INCLUDE_LEVEL__ < 40\n#warning " + "chatter " * 500 + "\n#include __FILE__\n#include __FILE__\n#endif\n"


def build(folder, name, source, **limits):
    (folder / name).write_bytes(source if isinstance(source, bytes) else source.encode())
    package = load_bot(folder / name)
    need("bwrap", *COMPILERS[package.language.id])
    return Compiler(Sandbox(), BuildLimits(**limits)).build(package)


def failure(folder, name, source, **limits):
    with pytest.raises(BuildFailed) as raised:
        build(folder, name, source, **limits)
    return raised.value


@pytest.fixture
def small_starter(monkeypatch):
    """Each failure is checked by a build of the starter, and that of C++ takes seconds."""
    monkeypatch.setattr(Language, "starter", "int main() {}\n")


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("red fox.js", "// one\n\nlet x = ;\n", "SyntaxError"),
        pytest.param("fox.go", "package main\n\nfunc main() { oops() }\n", "oops", marks=pytest.mark.release),
        pytest.param("fox.cpp", "// one\n\nint main() { oops(); }\n", "oops", marks=pytest.mark.release),
        pytest.param("fox.rs", "// one\n\nfn main() { oops(); }\n", "oops", marks=pytest.mark.release),
        pytest.param("fox.java", "public class Fox {\n\nint x = oops; }\n", "symbol", marks=pytest.mark.release),
    ],
)
def test_a_mistake_is_given_with_the_authors_file_and_line(tmp_path, name, source, cause):
    message = str(failure(tmp_path, name, source))
    assert message.startswith(f"{name}:3")
    assert cause in message


@pytest.mark.parametrize(
    ("source", "limits", "reason"),
    [
        (ENDLESS, {"cpu": 1}, "it took more than 1 s of processor time"),
        (FLOOD, {}, "it printed more than 1 MiB"),
        ('#include "/dev/zero"\n', {"memory": 128 * MIB}, "memory"),
        ("char big[3 << 20] = {1};\nint main(int n, char**) { return big[n]; }\n", {"program": 3 * MIB}, "than 3 MiB"),
        ('asm(".fill 90000000, 1, 7");\nint main() {}\n', {"disk": 8 * MIB}, "space|size limit"),
    ],
    ids=["loops", "floods", "eats memory", "is too large", "fills the disk"],
)
def test_a_build_is_stopped_at_each_limit_with_the_reason(tmp_path, small_starter, source, limits, reason):
    with pytest.raises(BuildFailed, match=reason) as raised:
        build(tmp_path, "fox.cpp", source, **limits)
    assert len(raised.value.output) < 20_000


def test_a_build_cannot_read_the_file_beside_its_source(tmp_path, small_starter):
    (tmp_path / "secret.h").write_text("#error the answer is 42\n")
    for path in (tmp_path / "secret.h", "secret.h"):
        failed = failure(tmp_path, "fox.cpp", f'#include "{path}"\nint main() {{}}\n')
        assert "a build sees only its own file" in str(failed)
        assert "answer" not in failed.output


def with_script(monkeypatch, script):
    """Has the bot's build, and not the starter's, run this in place of a compiler."""
    lay_out = compiling.lay_out

    def laid_out(language, source, folder):
        recipe = lay_out(language, source, folder)
        return recipe if source == language.starter else Recipe(recipe.file_name, script)

    monkeypatch.setattr(compiling, "lay_out", laid_out)


def test_a_build_has_no_network(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        with_script(monkeypatch, f"""node -e 'net.connect({port}, "127.0.0.1", () => process.exit(0))'""")
        assert "ECONNREFUSED" in failure(tmp_path, "fox.js", "1").output


def test_a_build_that_waits_for_ever_is_stopped(tmp_path, monkeypatch):
    with_script(monkeypatch, "sleep 200")
    assert str(failure(tmp_path, "fox.js", "1", stall=1)) == "stopped, because it did nothing for 1 s."


def test_a_sandbox_that_fails_is_not_the_bots_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(bubblewrap, "confine", lambda *_: ["/bin/sh", "-c", "echo bwrap: no namespace >&2; exit 1"])
    with pytest.raises(HostFailure, match=r"starter does not build here either .*no namespace"):
        build(tmp_path, "fox.js", "1")


def test_a_build_that_the_server_abandons_is_not_the_bots_fault(tmp_path):
    need("node")
    (tmp_path / "fox.js").write_text("1")
    compiler = replace(Compiler(None), stop=threading.Event())
    compiler.stop.set()
    with pytest.raises(HostFailure, match="interrupted"):
        compiler.build(load_bot(tmp_path / "fox.js"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_builds_as_notepad_saves_it(tmp_path, encoding):
    source = LANGUAGES["javascript"].starter + "// café\n"
    program = unpack(build(tmp_path, "fox.js", source.replace("\n", "\r\n").encode(encoding)), tmp_path / "built")
    assert (program.root / "bot.js").read_text(encoding="utf-8") == source


def test_a_source_past_the_limit_is_refused_unbuilt(tmp_path):
    assert "limit" in str(failure(tmp_path, "fox.js", "//" * (3 * MIB)))
