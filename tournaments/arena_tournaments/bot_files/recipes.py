"""For each language, how one source file and its kit become a program."""

import re
import shlex
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

from arena_tournaments.bot_files.languages import Language
from arena_tournaments.bot_files.toolchains import Toolchain, can_link_statically, find_toolchain, linker
from arena_tournaments.model.cache_folder import cache_folder

# Compiled once for all bots. A bot that imports another standard package compiles that one itself.
GO_PACKAGES: Final = (
    "bufio bytes container/heap container/list encoding/json errors fmt io log maps math math/big math/bits math/rand "
    "os os/exec runtime/debug slices sort strconv strings sync time"
)
JAVA_COMMENT_OR_TEXT: Final = re.compile(r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?')
# How a class file spells the name and the type of `main`.
JAVA_MAIN: Final = (b"\x01\x00\x04main", b"([Ljava/lang/String;)V")


@dataclass(frozen=True)
class Recipe:
    """`script` is for a shell in the sources' folder, and leaves the program's files in $OUT.

    `start` gives the program's `run` from those files, or None if nothing in them can be started. `preparation` is a
    script that reads nothing of the bot's, and may write to `cache`, which the build can only read.
    """

    file_name: str
    script: str
    start: Callable[[Mapping[str, bytes]], list[str] | None] = lambda files: ["./bot"]
    environment: Mapping[str, str] = field(default_factory=dict)
    preparation: str = ""
    cache: Path | None = None


def lay_out(language: Language, source: str, folder: Path) -> Recipe:
    """Writes the source and its kit as `folder`."""
    toolchain = find_toolchain(language.id)
    shutil.copytree(language.kit, folder, ignore=shutil.ignore_patterns(language.file_name))
    folder.chmod(0o755)
    recipes = {"cpp": _cpp, "java": _java, "go": _go, "rust": _rust, "javascript": _javascript}
    recipe = recipes[language.id](toolchain, source, folder, language.kit)
    (folder / recipe.file_name).write_text(source, encoding="utf-8")
    # The sandbox may be another user.
    for path in folder.rglob("*"):
        path.chmod(0o755)
    return recipe


def _program(toolchain: Toolchain) -> str:
    return shlex.quote(str(toolchain.program))


def _cpp(toolchain: Toolchain, source: str, folder: Path, kit: Path) -> Recipe:
    for header in ("json.hpp", "engine.hpp"):
        shutil.copyfile(kit.parents[1] / "cpp" / header, folder / header)
    # A static program runs on a node whose libraries differ.
    linking = "-static -s" if can_link_statically() else ""
    script = f'{_program(toolchain)} -std=c++2a -O2 -pthread {linking} bot.cpp -o "$OUT/bot"'
    return Recipe("bot.cpp", script, environment={"CCACHE_DISABLE": "1"})


def _rust(toolchain: Toolchain, source: str, folder: Path, kit: Path) -> Recipe:
    linking = "-C target-feature=+crt-static" if can_link_statically() else ""
    flags = f"--edition 2021 -O -C strip=symbols -C codegen-units=1 -C linker={_program(linker())} {linking}"
    return Recipe("bot.rs", f'{_program(toolchain)} {flags} bot.rs -o "$OUT/bot"')


def _go(toolchain: Toolchain, source: str, folder: Path, kit: Path) -> Recipe:
    release = ".".join(toolchain.version.split(".")[:2])
    module = f"module bot\ngo {release}\nrequire cardarena v0.0.0\nreplace cardarena => ./cardarena\n"
    (folder / "go.mod").write_text(module)
    go, cache = _program(toolchain), cache_folder().with_name("go")
    # Go must be able to write to its cache, so each build gets one of its own, made of links to the shared one.
    # The file that Go rewrites is left out.
    script = f"""
        export GOCACHE="$TMPDIR/go"
        cp -Rs "$CACHE/build" "$GOCACHE" 2>/dev/null && rm -f "$GOCACHE/trim.txt" || export GOCACHE="$CACHE/build"
        {go} build -buildmode=exe -ldflags=-s -o "$OUT/bot" .
    """
    preparation = f'HOME="$CACHE" GOCACHE="$CACHE/build" {go} build {GO_PACKAGES}'
    settings = {"CGO_ENABLED": "0", "GOENV": "off", "GOPROXY": "off", "GOTOOLCHAIN": "local", "GOWORK": "off"}
    settings |= {"GOFLAGS": "-trimpath -buildvcs=false", "GOMAXPROCS": "2"}
    return Recipe("bot.go", script, environment=settings, preparation=preparation, cache=cache)


def _java(toolchain: Toolchain, source: str, folder: Path, kit: Path) -> Recipe:
    # A public class must be in a file of its name, whatever the upload was called.
    code = JAVA_COMMENT_OR_TEXT.sub(" ", source)
    public = re.search(r"(?m)^public\s+(?:\w+\s+){0,2}?(?:class|record|enum|interface)\s+(\w{1,100})", code, re.ASCII)
    name = public[1] if public else "Bot"

    def start(files: Mapping[str, bytes]) -> list[str] | None:
        mains = [Path(path) for path, content in files.items() if all(sign in content for sign in JAVA_MAIN)]
        if not mains:
            return None
        main = min(mains, key=lambda path: (path.stem != name, path))
        return ["java", "-XX:+UseSerialGC", "-cp", "./classes", ".".join(main.with_suffix("").parts[1:])]

    # A fixed release, because the `java` that runs it may be older than this compiler.
    flags = "--release 17 -encoding UTF-8 -proc:none -sourcepath . -J-Xmx512m -J-XX:+UseSerialGC"
    flags += " -J-XX:TieredStopAtLevel=1 -J-XX:ActiveProcessorCount=2 -J-XX:-UsePerfData"
    return Recipe(f"{name}.java", f'{_program(toolchain)} {flags} -d "$OUT/classes" {name}.java', start)


def _javascript(toolchain: Toolchain, source: str, folder: Path, kit: Path) -> Recipe:
    name = "bot.mjs" if re.search(r"(?m)^(import|export)[\s{*]", source) else "bot.js"
    # Without it, Node would obey a package.json in any folder above.
    (folder / "package.json").write_text('{"type": "commonjs"}\n')
    return Recipe(name, f'node --check {name}\ncp ./* "$OUT"', lambda files: ["node", f"./{name}"])
