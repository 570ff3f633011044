import json
import sys

import pytest

import arena_engine
from arena.workbench import doctor
from arena_tournaments.sandbox import bubblewrap
from support import ROOT, arena, need

PARTS = ["system", "engine", "ray", "sandbox", "typescript", "go", "rust", "java", "cpp", "one-file", "sqlite"]


def test_the_doctor_tries_each_part_and_gives_a_remedy_for_what_is_missing():
    report = json.loads(arena("doctor", "--json", env={"PATH": ""}).stdout)
    checks = {check["part"]: check for check in report["checks"]}
    assert list(checks) == PARTS
    assert [checks[part]["ok"] for part in PARTS] == [True, arena_engine.COMPILED, True, *[False] * 7, True]
    assert "apt install bubblewrap" in checks["sandbox"]["detail"]
    assert checks["rust"]["detail"] == "`cargo` is not on the PATH. For `arena new rust`, install Rust with cargo."


def test_the_doctor_gives_the_versions_of_what_works():
    need("bwrap", "go")
    sandbox, go = doctor.check_sandbox(), doctor.check_toolchain("go")
    assert (sandbox.ok, go.ok) == (True, True)
    assert f"python {sys.version.split()[0]}" in sandbox.detail
    assert go.detail.startswith("go 1.")


def test_away_from_linux_and_without_a_compiler_the_doctor_says_what_is_missing(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(arena_engine, "COMPILED", False)
    findings = [doctor.check_system(), doctor.check_sandbox(), doctor.check_engine()]
    assert not any(finding.ok for finding in findings)
    for finding, remedy in zip(findings, ["on Linux", "needs Linux", "Install a C compiler"], strict=True):
        assert remedy in finding.detail


@pytest.mark.parametrize(("said", "ok"), [("go1.19.8", False), ("go1.26.0", True), ("go1.100", True)])
def test_a_toolchain_must_be_new_enough_for_its_starter(tmp_path, monkeypatch, said, ok):
    (tmp_path / "go").write_text(f"#!/bin/sh\necho go version {said} linux/amd64\n")
    (tmp_path / "go").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    finding = doctor.check_toolchain("go")
    assert finding.ok == ok
    assert ("1.26 or later is needed" in finding.detail) != ok


def test_the_oldest_toolchains_are_those_that_the_starters_ask_for():
    oldest = {line: number for commands, _ in doctor.TOOLCHAINS.values() for line, number in commands.items()}
    assert f"\ngo {oldest['go version']}" in (ROOT / "bots/starters/go/go.mod").read_text()
    assert f'rust-version = "{oldest["cargo --version"]}"' in (ROOT / "bots/starters/rust/Cargo.toml").read_text()
    assert f"release>{oldest['javac -version']}<" in (ROOT / "bots/starters/java/pom.xml").read_text()


def test_an_old_sqlite_is_named():
    assert doctor.check_sqlite("3.34.1").ok
    assert not doctor.check_sqlite("3.7.17").ok


def test_the_sandboxs_remedies_fit_old_ubuntu_and_outlast_a_reboot():
    assert "Ubuntu 22.04" in bubblewrap.remedy("bwrap: Unknown option --disable-userns")
    assert "/etc/sysctl.d/" in bubblewrap.remedy("bwrap: setting up uid map: Permission denied")
