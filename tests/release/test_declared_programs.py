"""CI notices a test that runs a program without declaring it, and elsewhere a missing program is a skip."""

import os
import re
import subprocess
import sys

import pytest

from support import ROOT

SUITE = """
import subprocess
import pytest
from support import need
from support.manual import blocks_of, run_page

def use():
    subprocess.run(["rare-tool"], check=True)

@pytest.fixture(scope="module")
def declaring():
    need("rare-tool")
    use()

@pytest.fixture(scope="module")
def forgetful():
    use()

def test_declared(): need("rare-tool"); use()
def test_undeclared(): use()
def test_declared_by_a_fixture(declaring): use()
def test_declared_by_a_fixture_that_is_already_set_up(declaring): use()
def test_undeclared_after_that_fixture(): use()
def test_undeclared_by_a_fixture(declaring, forgetful): pass
def test_undeclared_by_a_page(tmp_path): assert run_page(blocks_of("```sh\\nrare-tool\\n```"), tmp_path, False)[0] == 0
def test_missing(): need("absent-tool")
"""


@pytest.fixture
def outcomes(tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)
    (tmp_path / "rare-tool").write_text("#!/bin/sh\n")
    (tmp_path / "rare-tool").chmod(0o755)

    def run(ci):
        paths = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "tests")}
        environment = {**os.environ, **paths, "CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, "-m", "pytest", "-p", "support.programs", "-v", "--tb=no", "-rs"]
        printed = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
        return dict(re.findall(r"::test_(\w+) ([A-Z]+)", printed)), printed

    return run


def test_in_ci_a_program_that_was_not_declared_is_not_found(outcomes):
    found, printed = outcomes(ci="true")
    assert found == {
        "declared": "PASSED",
        "undeclared": "FAILED",
        "declared_by_a_fixture": "PASSED",
        "declared_by_a_fixture_that_is_already_set_up": "PASSED",
        "undeclared_after_that_fixture": "FAILED",
        "undeclared_by_a_fixture": "ERROR",
        "undeclared_by_a_page": "FAILED",
        "missing": "FAILED",
    }, printed


def test_elsewhere_a_missing_program_skips_with_its_name(outcomes):
    found, printed = outcomes(ci="")
    assert found.pop("missing") == "SKIPPED"
    assert list(found.values()) == ["PASSED"] * 7, printed
    assert "needs `absent-tool` on the PATH" in printed
