"""Every command in the README and the docs works as it is written.

A page's blocks run in order, in one shell and one scratch folder. A block whose first line is `# name.ext` is saved
under that name. exceptions.toml lists the blocks that cannot run there, beside what does run them, and
the programs that a page or one of its blocks needs.
"""

import re
import tomllib
from pathlib import Path

import psutil
import pytest

from support import FULL, ROOT, need, unavailable
from support.manual import FENCE, blocks_of, pages, run_page
from support.programs import lacking

EXCEPTIONS = tomllib.loads(Path(__file__).with_name("exceptions.toml").read_text())
ELSEWHERE = EXCEPTIONS.get("elsewhere", [])
NEEDS = EXCEPTIONS["needs"]


def blocks_in(page):
    return blocks_of((ROOT / page).read_text())


def is_listed(entry, page, block):
    return block.is_shell and entry["page"] == page and entry["has"] in block.text


@pytest.mark.parametrize("page", [page for page in pages() if page not in EXCEPTIONS["own_test"]])
@pytest.mark.slow
def test_the_commands_of_a_page_work(page, tmp_path):
    blocks = [block for block in blocks_in(page) if not any(is_listed(entry, page, block) for entry in ELSEWHERE)]
    assert all(block.language for block in blocks), "a block with no language could be a command that is never run"
    needs = [entry for entry in NEEDS if entry["page"] == page]
    unmet = [entry for entry in needs if "has" in entry and lacking(*entry["programs"])]
    need(*(program for entry in needs if entry not in unmet for program in entry["programs"]))
    blocks = [block for block in blocks if not any(is_listed(entry, page, block) for entry in unmet)]
    status, output = run_page(blocks, tmp_path, shrink=not FULL)
    assert status == 0, output[-6000:]
    rest = output
    for claim in EXCEPTIONS["claims"].get(page, []):
        found = re.search(claim, rest, re.M)
        assert found, f"no {claim!r} in:\n{output[-6000:]}"
        rest = rest[found.end() :]
    for entry in unmet:
        unavailable(f"{page} passed, except for the block with `{entry['has']}`, which {lacking(*entry['programs'])}")


def test_each_listed_block_exists_and_so_does_what_runs_it():
    assert {*EXCEPTIONS["claims"], *(entry["page"] for entry in NEEDS)} <= set(pages())
    for entry in [*ELSEWHERE, *(entry for entry in NEEDS if "has" in entry)]:
        page = entry["page"]
        assert sum(is_listed(entry, page, block) for block in blocks_in(page)) == 1, f"{entry} must fit one block"
    for entry in ELSEWHERE:
        assert runner_exists(entry["run_by"]), entry
    assert all(map(runner_exists, EXCEPTIONS["own_test"].values()))


@pytest.mark.parametrize("page", pages())
def test_the_links_of_a_page_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", FENCE.sub("", (ROOT / page).read_text())):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", target.read_text()).lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], (path, anchor)


def runner_exists(name):
    if name.startswith("make "):
        return bool(re.search(rf"^{re.escape(name[5:])}:", (ROOT / "Makefile").read_text(), re.M))
    file, _, test = name.partition("::")
    if not (ROOT / file).is_file():
        return False
    return f"def {test}(" in (ROOT / file).read_text() if file.startswith("tests/") else not test


def test_a_runner_that_does_not_exist_is_noticed():
    assert runner_exists("make test")
    assert runner_exists("tests/docs/test_documented_commands.py::test_the_commands_of_a_page_work")
    for name in ("make tea", "tests/docs/test_documented_commands.py::test_nothing", "tests/conftest.py", "nowhere"):
        assert not runner_exists(name)


@pytest.mark.parametrize(
    "markdown",
    [
        "```sh\nfalse\ntrue\n```\n",
        "```sh\nfalse && true\n```\n```sh\ntrue\n```\n",
        "1. In a list:\n\n   ```bash\n   false\n   ```\n",
        "```sh\nexit 0\n```\n",
        "```python\nimport no_such_module\n```\n",
    ],
)
def test_a_failing_block_fails_its_page(markdown, tmp_path):
    assert run_page(blocks_of(markdown), tmp_path, shrink=False)[0] != 0


def test_a_page_shares_files_and_variables_and_leaves_no_process(tmp_path):
    markdown = "```csv\n# in/a.csv\nx,y\n```\n```sh\nA=$(cat in/a.csv)\nsleep 60 &\n```\n```sh\necho got $A $!\n```\n"
    status, output = run_page(blocks_of(markdown), tmp_path, shrink=False)
    sleeper = int(re.search(r"^got x,y (\d+)$", output, re.M)[1])
    assert status == 0
    assert not psutil.pid_exists(sleeper) or psutil.Process(sleeper).status() == psutil.STATUS_ZOMBIE
