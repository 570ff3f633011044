"""Empty Python environments outside the checkout, and the things that are installed into them."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from support import ROOT, need, unavailable
from support.programs import installed

THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def users_environment(**extra):
    """The environment with nothing in it that leads to the checkout or to the tests' own Python."""
    ours = ("ARENA_", "PYTHON", "VIRTUAL_ENV", "MAKE", "MFLAGS", "PYTEST_", "ARGS")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    folders = [folder for folder in os.get_exec_path() if not Path(folder).absolute().is_relative_to(ROOT)]
    return {**environment, "PATH": os.pathsep.join(folders), **extra}


def run(*command, cwd=None, **extra):
    command = list(map(str, command))
    done = subprocess.run(command, cwd=cwd, env=users_environment(**extra), capture_output=True, text=True)
    assert done.returncode == 0, f"{command}: exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def find_python(version):
    """An interpreter of this version, from the PATH or from pyenv."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    candidates = [sys.executable, installed(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python")]
    # A version manager's stand-in can be on the PATH and yet not run.
    for python in filter(None, candidates):
        said = subprocess.run([python, "--version"], capture_output=True, text=True).stdout
        if said.startswith(f"Python {version}."):
            return python
    return unavailable(f"needs Python {version}, on the PATH or in pyenv")


def source_files():
    """What a commit of the whole checkout would hold."""
    need("git")
    if not (ROOT / ".git").exists():
        unavailable("needs a git checkout")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def snapshot(folder):
    """A new repository with the checkout as it is now, committed or not."""
    for name in source_files():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    for step in (["init", "-q"], ["add", "."], ["commit", "-q", "-m", "Snapshot"]):
        run(*git, *step, cwd=folder)
    return folder


def build(kind, project, folder, **extra):
    """The project's "wheel" or "sdist". A wheel of the checkout reuses its compiled engine."""
    run(sys.executable, "-m", "hatchling", "build", "--target", kind, "--directory", folder, cwd=project, **extra)
    (built,) = folder.iterdir()
    return built


class Environment:
    """A virtual environment, and an empty folder in which its commands are run."""

    def __init__(self, folder, python=sys.executable, with_pip=False):
        self.root, self.work = folder / "environment", folder / "work"
        self.python = self.root / "bin" / "python"
        self.work.mkdir()
        run(python, "-m", "venv", *([] if with_pip else ["--without-pip"]), self.root)

    def install(self, *what, **extra):
        """With uv if there is one, because it is several times quicker than pip."""
        if uv := installed("uv"):
            run(uv, "pip", "install", "--python", self.python, *what, cwd=self.work, **extra)
        else:
            run(
                sys.executable,
                "-m",
                "pip",
                "--python",
                self.python,
                "install",
                "--no-compile",
                *what,
                cwd=self.work,
                **extra,
            )

    def arena(self, *words):
        """What the command prints. The environment is not activated, as it is not under a service manager."""
        return run(self.root / "bin" / "arena", *words, cwd=self.work).stdout

    @contextmanager
    def serving(self, *flags):
        """The gRPC address and the pages' address of `arena serve`."""
        command = [self.root / "bin" / "arena", "serve", "--grpc", "127.0.0.1:0", *flags]
        server = subprocess.Popen(command, cwd=self.work, env=users_environment(), stdout=subprocess.PIPE, text=True)
        try:
            announced = server.stdout.readline().split() + server.stdout.readline().split()
            assert announced, "the server did not start"
            yield announced[1], announced[3]
        finally:
            server.terminate()
            try:
                server.communicate(timeout=60)
            finally:
                server.kill()
