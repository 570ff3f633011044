"""The manual's course, run as it is written: its service unit, a real nginx under a path, and every command.

Only what belongs to a real host is replaced: its name, its ports, its folders, sudo, and systemd as the one to start
the unit's command. The full size has the page's 40 teams, and both sizes cut its deals and hours.
The small size plays at two seats, which takes a third of the processes.
"""

import csv
import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import FULL, ROOT, need
from support.manual import Block, blocks_of, run_page
from support.proxy import certify, nginx_configuration

# The small race ends with its few deals, so that a busy machine cannot leave it with no result.
TEAMS, SEATS, BUDGET = (40, 4, "3min") if FULL else (5, 2, "1h")
SECONDS = 3000 if FULL else 800
SYSTEMCTL = r"""
systemctl() {
  if [ "$1" = reload ]; then
    nginx -e "$HOST/errors" -c "$HOST/nginx.conf" &
    return
  fi
  unit=$(sed -z 's/\\\n//g' "$HOST/arena.service")
  env $(sed -n 's/^Environment=//p' <<< "$unit") $(sed -n 's/^ExecStart=//p' <<< "$unit") > server.log 2>&1 &
}
curl() {
  kill -0 %1 || { cat server.log; exit 1; }
  command curl --noproxy '*' --cacert "$ARENA_CA" "$@"
}
"""
AFTERWARDS = """
arena grades week-3 --json > week-3.json
arena ratings show --json > show.json
arena ratings ladder --json > ladder.json
arena audit --json > audit.json
for path in "" /tournaments /api/tournaments/ladder /metrics /sign-in; do
  curl --silent --location --output /dev/null --write-out '%{http_code} %{url_effective}\\n' "$PAGES$path"
done > visitor.txt
"""


def blocks():
    return blocks_of((ROOT / "docs/organising.md").read_text())


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.timeout(SECONDS + 60)
def test_a_course_goes_from_an_empty_machine_to_grades(tmp_path):
    need("bwrap", "nginx", "curl")
    host = tmp_path / "host"
    host.mkdir()
    certify(host)
    proxy, calls, pages = free_ports(3)
    (host / "nginx.conf").write_text(nginx_configuration(host, f"include {host}/arena.conf;"))
    ours = {
        "sudo -u arena arena token add staff --organiser --data /var/lib/arena": (
            "FIRST=$(arena token add staff --organiser --data /var/lib/arena)"
        ),
        "arena_...": "$FIRST",
        "sudo ": "",
        "/usr/local/bin/": "",
        "listen 443": f"listen 127.0.0.1:{proxy}",
        "https://arena.example.org": f"https://127.0.0.1:{proxy}",
        "arena.example.org:443": f"127.0.0.1:{proxy}",
        ":7413": f":{calls}",
        ":8413": f":{pages}",
        **dict.fromkeys(("/etc/arena", "/etc/systemd/system", "/etc/nginx/conf.d"), str(host)),
        "/var/lib/arena": f"{host}/data",
        "/var/cache/arena": f"{host}/cache",
        "TEAMS=40": f"TEAMS={TEAMS}",
        "--ladder-deals 200": f"--ladder-deals 1 --players {SEATS}",
        "--deals 200": "--deals 8",
        "--deals 50": "--deals 2",
        "--budget 8h": f"--budget {BUDGET}",
    }
    install, *steps = blocks()
    assert "apt install" in install.text
    for theirs, replacement in ours.items():
        assert any(theirs in step.text for step in steps), f"the page no longer has {theirs}"
        steps = [step._replace(text=step.text.replace(theirs, replacement)) for step in steps]
    setting = f"HOST={host} PAGES=https://127.0.0.1:{proxy}/cs188\nexport ARENA_CA={host}/cert.pem\n{SYSTEMCTL}"
    script = [Block(0, "sh", setting), *steps, Block(0, "sh", AFTERWARDS)]
    status, output = run_page(script, tmp_path, shrink=not FULL, seconds=SECONDS)
    page = tmp_path / "page"
    assert status == 0, output[-5000:] + (page / "server.log").read_text()[-3000:]

    assert all(row["link"].startswith(f"https://127.0.0.1:{proxy}/cs188/sign-in#") for row in rows(page / "links.csv"))
    early = {row["team"]: row for row in rows(page / "early.csv")}
    assert [early[f"team-{n}"]["status"] for n in (2, TEAMS)] == ["open", "no entry"] and early["team-2"][
        "points"
    ] == ""
    assert early["team-1"]["status"] == "passed" and float(early["team-1"]["error"]) > 0
    canvas, moodle = rows(page / "week-3.csv")[1:], rows(page / "week-6.csv")
    assert len(canvas) == len(moodle) == 3 * TEAMS
    assert {row["week-3"] for row in canvas} == {"0", "10"} >= {row["week-6"] for row in moodle}
    grades = {row["team"]: row["status"] for row in json.loads((page / "week-3.json").read_text())["grades"]}
    assert (grades["team-2"], grades["team-3"]) == ("passed", "disqualified")
    assert len(rows(page / "entries/entries.csv")) == TEAMS - 1

    finalists = {f"team-{n}/bot" for n in range(1, TEAMS) if n != 3}
    assert {row["bot"] for row in rows(page / "final.csv")} - {"greedy"} == finalists
    assert json.loads((page / "show.json").read_text())["bracket"][-1]["heats"][0]["decided"]
    (ladder,) = json.loads((page / "ladder.json").read_text())["tables"]
    assert ladder["disqualified"] == ["team-3"] and not any("benchmark" in row["bot"] for row in ladder["rows"])
    deeds = {
        (line["actor"], line["action"], line["team"]) for line in json.loads((page / "audit.json").read_text())["audit"]
    }
    assert {("assistant", "extended a deadline", "team-2"), ("staff", "disqualified", "team-3")} <= deeds
    seen = (page / "visitor.txt").read_text().replace(f"https://127.0.0.1:{proxy}/cs188", "").splitlines()
    assert seen == ["200 /sign-in", "200 /sign-in", "401 /api/tournaments/ladder", "404 /metrics", "200 /sign-in"]


def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    need("systemd-analyze")
    (unit,) = (block for block in blocks() if block.file_name == "arena.service")
    (tmp_path / "arena.service").write_text(unit.text.replace("/usr/local/bin", str(Path(sys.executable).parent)))
    done = subprocess.run(["systemd-analyze", "verify", tmp_path / "arena.service"], capture_output=True, text=True)
    assert done.returncode == 0 and "arena.service" not in done.stdout + done.stderr, done.stderr
