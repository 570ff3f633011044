import json
import sys

import arena_engine
from arena.workbench import doctor
from support import arena, need

PARTS = ["system", "engine", "ray", "sandbox", "typescript", "go", "rust", "java", "cpp"]


def test_the_doctor_tries_each_part_and_gives_a_remedy_for_what_is_missing():
    report = json.loads(arena("doctor", "--json", env={"PATH": ""}).stdout)
    checks = {check["part"]: check for check in report["checks"]}
    assert list(checks) == PARTS
    assert [checks[part]["ok"] for part in PARTS] == [True, arena_engine.COMPILED, True, *[False] * 6]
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
