"""The programs that tests may run: those of a bare machine, and those that a test declares with `need`.

In CI, where everything is installed, this module is also a pytest plugin that hides the rest: each test and each
shared fixture gets a PATH of just those programs. A test that forgot its `need` then fails there, not for a newcomer.
"""

import functools
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

FULL_PATH = os.environ.get("PATH", os.defpath)

# What any Unix has, then make, and a C compiler with the programs that it runs.
BARE_MACHINE = f"""
    awk basename bash cat chmod cmp cp cut date diff dirname du echo env expr false find getconf grep gzip head id kill
    ln ls mkdir mkfifo mktemp mv printf pwd readlink rm rmdir sed seq sh sleep sort stat tail tar tee test touch tr true
    uname uniq wc which xargs yes
    make cc gcc clang as ld ar ranlib {(sysconfig.get_config_var("CC") or "cc").split()[0]}
"""
# Programs without which the first is of no use to us.
ALSO_NEEDS = {
    "bwrap": ("prlimit", "setpriv"),
    "c++": ("g++",),
    "cargo": ("rustc",),
    "ip": ("ss",),
    "javac": ("java",),
    "mount": ("umount",),
    "mvn": ("java", "javac"),
    "npm": ("node",),
}
# What builds a bot of one source file.
COMPILERS = {"cpp": ("c++",), "java": ("javac",), "go": ("go",), "rust": ("rustc",), "javascript": ("node",)}


def unavailable(reason):
    """Skips the test for a user. In CI, where everything is installed, fails it."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def installed(program):
    """Where the program is on this machine, whether or not the test has declared it."""
    return shutil.which(program, path=FULL_PATH)


def lacking(*programs):
    """Why these programs cannot be used here, or None."""
    for program in _with_helpers(programs):
        if not installed(program):
            return f"needs `{program}` on the PATH"
    if "bwrap" in programs and not _bubblewrap_works():
        return "needs bubblewrap 0.8 or later, and the right to make user namespaces"
    return None


def need(*programs):
    """Declares that the running test or fixture uses these programs, and skips it if one is missing."""
    if reason := lacking(*programs):
        unavailable(reason)
    if _restricted:
        _restricted.allow(_restricted.allowed | set(_with_helpers(programs)))


def need_root(purpose):
    if os.geteuid() != 0:
        unavailable(f"needs root, {purpose}")


def _with_helpers(programs):
    return [name for program in programs for name in (program, *ALSO_NEEDS.get(program, ()))]


@functools.cache
def _bubblewrap_works():
    flags = ["--unshare-all", "--unshare-user", "--disable-userns", "--ro-bind", "/", "/", "--proc", "/proc"]
    return subprocess.run([installed("bwrap"), *flags, "true"], capture_output=True).returncode == 0


class RestrictedPath:
    """Keeps the PATH to this Python's scripts, a folder of links to the bare programs, and one for each declared."""

    def __init__(self, folder):
        self.folder = folder
        self.allowed = set()
        self.declared_by_fixture = {}
        self._links("bare", BARE_MACHINE.split())
        (folder / "bare" / "python3").symlink_to(Path(sys.executable).resolve())

    def allow(self, programs):
        self.allowed = programs
        declared = [self._links(f"with-{Path(program).name}", [program]) for program in sorted(programs)]
        os.environ["PATH"] = os.pathsep.join(map(str, [Path(sys.executable).parent, self.folder / "bare", *declared]))

    def _links(self, name, programs):
        folder = self.folder / name
        if not folder.exists():
            folder.mkdir()
            for link, target in {Path(found).name: found for found in map(installed, programs) if found}.items():
                (folder / link).symlink_to(os.path.abspath(target))
        return folder

    def _declared_by(self, fixture_names, node):
        keys = [(scope, name) for scope in node.listchain() for name in fixture_names]
        return {program for key in keys for program in self.declared_by_fixture.get(key, ())}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self.allow(self._declared_by(item.fixturenames, item))
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef, request):
        """A shared fixture is set up once, so what it declares is kept for the later tests that use it."""
        if fixturedef.scope == "function":
            return (yield)
        before = self.allowed
        self.allow(self._declared_by(fixturedef.argnames, request.node))
        try:
            return (yield)
        finally:
            self.declared_by_fixture[request.node, fixturedef.argname] = self.allowed
            self.allow(before | self.allowed)


_restricted = None


def pytest_configure(config):
    global _restricted
    if os.environ.get("CI"):
        folder = Path(tempfile.mkdtemp(prefix="arena-programs-"))
        folder.chmod(0o755)  # Some tests drop root.
        config.add_cleanup(lambda: shutil.rmtree(folder))
        _restricted = RestrictedPath(folder)
        config.pluginmanager.register(_restricted)
