"""A course on a real server, under a path: milestones, grades, disputes, held-back results and erasure."""

import csv
import io
import json
import re
import subprocess
import time
import zipfile

import pytest

from arena.static_site import write_site
from arena_engine.errors import ArenaError
from arena_engine.records import replay
from arena_protocol.v1 import arena_pb2 as pb
from support import arena, eventually, need
from support.server import FIRST_MOVE, SMALL, Server, zipped
from support.team_pages import signed_in

pytestmark = pytest.mark.slow

AT_RANDOM = "from arena_bots import run\nrun(lambda turn: turn.rng.choice(turn.legal))\n"
# A milestone's deals are secret, and cannot be seeded. Against random moves, this wins 997 meetings in 1,000.
STRONG = """from arena_bots import run
from arena_bots.house import house_bot
from arena_engine.rng import Rng
print('my hand')
run(lambda turn: house_bot("greedy").policy(turn.game)(turn.view, turn.legal, Rng(0)))
"""
CLASS = """id,name,email,team
1,Quenna Vashtirel,quenna.v@example.org,reds
007,=1+1,,reds
3,1e5,,blues
4,3-1,,greens
5,Zoë,,golds
6,TRUE,,absent
"""
HOUR = 3600


def ask(server, id, method, **fields):
    with server.client(id) as client:
        return client.ask(method, **fields)


def enrol_class(server, text):
    added = ask(server, "root", "ImportRoster", text=text).added
    server.tokens |= {each.person.id: each.token for each in added}


def standing(server, id, name):
    return next(each for each in ask(server, id, "ListMilestones").standings if each.milestone == name)


def marked(server, name):
    def grades():
        rows = ask(server, "root", "GetGrades", milestone=name).grades
        return all(row.status != "marking" for row in rows) and {row.id: row for row in rows}

    return eventually(grades, 200)


def add_milestone(server, name, against="greedy", target=0.1):
    ask(server, "root", "AddMilestone", name=name, against=against, target=target, due=time.time() + HOUR, deals=4)


def attempt(server, id, name, **fields):
    with server.client(id) as client:
        first, *pages = client.ask("ExportAttempt", milestone=name, **fields)
    return first.output, [json.loads(record) for page in pages for record in page.records]


def play(server, name, **fields):
    with server.client("root") as client:
        request = pb.StartTournamentRequest(name=name, entrants=True, deals=2, **fields)
        client.stub.StartTournament(request, metadata=client.metadata)
        assert list(client.watch(name))[-1].state == pb.TOURNAMENT_STATE_FINISHED
        return client.tables(name)[0]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    flags = (*SMALL, "--ladder-deals", 2, "--workers", 0, "--no-sandbox", "--base-path", "cs188/")
    with Server(tmp_path_factory.mktemp("course"), *flags) as server:
        enrol_class(server, CLASS)
        server.tokens["helper"] = ask(server, "root", "AddPerson", name="helper", role="assistant").credentials.token
        for id, code in (
            ("1", AT_RANDOM),
            ("3", AT_RANDOM),
            ("4", f"# Not the same bytes.\n{AT_RANDOM}"),
            ("5", STRONG),
        ):
            server.submit(id, "bot", code)
        with server.client("root") as client:
            client.await_trial(client.submit("sphinx", zipped({"bot.py": f"# riddle\n{AT_RANDOM}"}), hidden=True))
        yield server


@pytest.fixture(scope="module")
def first(server):
    """A milestone against the hidden bot, marked for all."""
    terms = ("--game", "take-that", "--against", "sphinx", "--score", "90%", "--due", "now", "--deals", 8)
    server.arena("root", "milestone", "add", "first", *terms)
    return marked(server, "first")


def test_bots_that_play_alike_get_the_same_mark_and_every_person_has_a_row(server, first):
    assert set(first) == {"1", "007", "3", "4", "5", "6"}
    assert len({(first[id].score, first[id].error) for id in ("1", "007", "3", "4")}) == 1
    assert 0 < first["1"].score < 0.9 <= first["5"].score and first["1"].error > 0
    assert [first[id].status for id in ("1", "5", "6")] == ["failed", "passed", "no entry"]
    # The greens' files differ, so theirs were really played, and went move for move as the reds' did.
    reds, greens = (attempt(server, "root", "first", team=team)[1] for team in ("reds", "greens"))
    assert len(reds) == 24 and [each["moves"] for each in reds] == [each["moves"] for each in greens]
    assert replay(reds[0]).ranks == reds[0]["ranks"]


def test_grades_come_as_a_spreadsheet_canvas_and_moodle_take_them(server, first):
    pages = signed_in(server, "helper")

    def rows(query):
        return list(
            csv.reader(io.StringIO(pages.get(f"/staff/milestone/grades.csv?name=FIRST&{query}").text.lstrip("\ufeff")))
        )

    plain = {
        row["id"]: row
        for row in csv.DictReader(
            server.arena("helper", "grades", "first", "--csv").stdout.lstrip("\ufeff").splitlines()
        )
    }
    assert (plain["'007"]["name"], plain["5"]["points"], plain["6"]["score"], plain["6"]["points"]) == (
        "'=1+1",
        "100",
        "",
        "0",
    )
    assert float(plain["1"]["error"]) == first["1"].error
    canvas = rows("layout=canvas&points=10")
    assert canvas[:2] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "first"],
        ["Points Possible", "", "", "", "", "10"],
    ]
    assert ["Zoë", "5", "", "", "", "10"] in canvas and ["'=1+1", "", "007", "", "", "0"] in canvas
    quenna = next(row for row in rows("layout=moodle&partial=1") if row[1] == "1")
    assert quenna[2] == "quenna.v@example.org" and float(quenna[3]) == round(100 * first["1"].score / 0.9, 2)


@pytest.mark.release
def test_libreoffice_takes_no_name_in_the_links_or_the_grades_for_a_formula_a_number_or_a_date(server, first, tmp_path):
    need("soffice")
    (tmp_path / "class.csv").write_text(CLASS, "utf-8")
    arena("roster", "import", "class.csv", "--links", "links.csv", cwd=tmp_path)
    for layout in ("csv", "canvas", "moodle"):
        (tmp_path / f"{layout}.csv").write_text(server.arena("root", "grades", "first", f"--{layout}").stdout, "utf-8")
    files = [f"{name}.csv" for name in ("links", "csv", "canvas", "moodle")]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # The eighth setting has it detect dates, times and truth values.
    reading = "--infilter=CSV:44,34,76,1,,1033,false,true"
    subprocess.run(["soffice", profile, reading, "--convert-to", "fods", *files], cwd=tmp_path, check=True)
    for name in files:
        sheet = (tmp_path / name).with_suffix(".fods").read_text("utf-8").replace("&apos;", "")
        texts = set(re.findall(r'value-type="string"[^>]*>\s*<text:p>([^<]*)', sheet))
        assert {"=1+1", "1e5", "3-1", "Zoë", "TRUE"} <= texts and "table:formula" not in sheet, name


def test_the_secret_deals_wait_for_the_last_extension_and_a_late_upload_changes_no_mark(server):
    add_milestone(server, "second")
    eventually(lambda: standing(server, "5", "second").HasField("practice_score"), 200)
    printed, practice = attempt(server, "5", "second", practice=True)
    assert "my hand" in printed and not standing(server, "5", "second").HasField("score")
    ask(server, "helper", "MoveDeadline", team="blues", milestone="second", time=time.time() + 2 * HOUR)
    ask(server, "root", "MoveDeadline", milestone="second", time=time.time())
    before = marked(server, "second")
    # The blues have the reds' files, which are marked by now.
    assert before["1"].HasField("score") and (before["3"].status, before["3"].HasField("score")) == ("open", False)
    for id in ("5", "helper"):
        with pytest.raises(ArenaError, match="stay secret"):
            attempt(server, id, "second", team="golds")

    for id in ("3", "4"):
        server.submit(id, "better", f"# {id}\n{STRONG}")
    with server.client("5") as client:
        client.stub.RetireBot(pb.RetireBotRequest(bot="bot"), metadata=client.metadata)
    ask(server, "root", "MovePerson", person="007", team="absent")
    assert not ask(server, "helper", "MoveDeadline", team="blues", time=time.time()).deals_were_read
    after = marked(server, "second")
    assert (after["3"].bot, after["3"].score) == ("blues/better v1", before["5"].score)
    assert [after[id] for id in ("4", "5", "007")] == [before[id] for id in ("4", "5", "007")]

    secret = attempt(server, "5", "second")[1]
    assert len(secret) == 12 and not {str(each["shuffles"]) for each in secret} & {
        str(each["shuffles"]) for each in practice
    }
    assert ask(server, "helper", "MoveDeadline", team="absent", time=time.time()).deals_were_read
    ask(server, "root", "MovePerson", person="007", team="reds")
    server.submit("5", "bot", STRONG)


def test_an_extension_keeps_one_teams_entry_open_and_the_final_waits_for_it(server):
    server.arena("root", "deadline", "now")
    try:
        assert "for the final" in server.arena("helper", "deadline", "2099-01-01 12:00", "--for", "absent").stderr
        with pytest.raises(ArenaError, match="Submissions closed"):
            server.submit("1", "late")
        assert not server.submit("6", "late", "syntax error").version.practice
        with pytest.raises(ArenaError, match="absent has an extension"):
            play(server, "too soon")
        ask(server, "helper", "MoveDeadline", team="absent", final=True)
        with pytest.raises(ArenaError, match="Submissions closed"):
            server.submit("6", "late")
    finally:
        with server.client("root") as client:
            client.stub.SetDeadline(pb.SetDeadlineRequest(), metadata=client.metadata)


def test_identical_uploads_are_flagged_and_all_entries_download(server, first, tmp_path):
    teams = {each.team: each for each in ask(server, "helper", "ListTeams").teams}
    assert (teams["reds"].same_as, teams["golds"].same_as, teams["absent"].entry) == (["blues"], [], "")
    server.arena("helper", "entries", tmp_path / "all", "--milestone", "first")
    assert sorted(path.name for path in (tmp_path / "all").iterdir()) == [
        "blues",
        "entries.csv",
        "golds",
        "greens",
        "reds",
    ]
    assert (tmp_path / "all/golds/bot.py").read_text() == STRONG


def test_a_disqualified_team_leaves_every_table_and_an_undo_brings_it_back(server, tmp_path):
    whole = play(server, "cup")
    pages = signed_in(server, None)
    cup = json.loads(pages.get("/api/tournaments").text)["tournaments"][0]
    path = f"/tournaments/{cup['id']}/tables/{cup['tables'][0]['id']}"
    without = json.loads(server.arena("root", "ratings", "cup", "--exclude", "golds", "--json").stdout)["tables"][0]
    ask(server, "root", "Disqualify", team="golds", reason="a-private-reason")
    try:
        table = json.loads(pages.get(f"/api{path}.json").text)["tables"][0]
        assert [(row["bot"], row["elo"]) for row in table["rows"]] == [
            (row["bot"], row["elo"]) for row in without["rows"]
        ]
        assert table["disqualified"] == ["golds"] and table["matches"] < whole.matches
        assert pages.get(f"/api{path}.csv").text.splitlines()[1].endswith(",golds")
        write_site(server.db, "cup", tmp_path, 100)
        shown = [pages.get(each).text for each in ("/", path, f"{path}/bots/1")]
        for text in (
            *shown,
            *((tmp_path / name).read_text() for name in ("index.html", f"table-{cup['tables'][0]['id']}.html")),
        ):
            assert "Disqualified: <bdi>golds" in text and "golds/bot" not in text and "a-private-reason" not in text
        assert not any(label.startswith("golds/") for label in server.rows())
        assert "a-private-reason" in signed_in(server, "5").get("/team").text
        with pytest.raises(ArenaError, match="golds is disqualified"):
            server.submit("5", "another")
        assert not any(row.bot.startswith("golds/") for row in play(server, "without").rows)
    finally:
        ask(server, "root", "Disqualify", team="golds", undo=True)
    with server.client() as client:
        assert client.tables("cup")[0] == whole


def everything_shown(server, id, places):
    pages, texts = signed_in(server, id), []
    paths = ["/", "/tournaments", "/api/tournaments", "/api/tournaments/ladder", "/api/tournaments/ladder/tables.json"]
    paths += ["/team", "/team?team=root", "/metrics", "/staff", "/staff/teams", "/staff/milestones"]
    for path in (*paths, "/staff/milestone?name=first", "/staff/milestone/grades.csv?name=first", *places):
        texts.append(pages.get(path).text)
    calls = [
        lambda client: client.stub.ListBots(pb.ListBotsRequest(all_versions=True), metadata=client.metadata),
        lambda client: client.stub.ListTournaments(pb.ListTournamentsRequest(), metadata=client.metadata),
        lambda client: client.stub.GetLogs(pb.GetLogsRequest(bot="root/sphin"), metadata=client.metadata),
        lambda client: client.tables("sealed fina"),
        lambda client: client.ask("StartChallenge", rival="root/sphin"),
        *(lambda client, name=name: client.ask(name) for name in ("ListMilestones", "GetStatus", "ListTeams")),
    ]
    for call in calls:
        try:
            with server.client(id) as client:
                texts.append(str(call(client)))
        except ArenaError as error:
            texts.append(str(error))
    return "\n".join(texts)


def test_a_held_back_final_and_a_hidden_bot_show_through_nothing(server, first):
    def figures():
        text = signed_in(server, None).get("/metrics").text
        return {name: float(value) for name, value in re.findall(r"(?m)^arena_(\w+) (\S+)", text)}

    assert not any("sphinx" in row.bot for row in play(server, "sealed final", hold_back=True).rows)
    organiser = signed_in(server, "root")
    sealed, *published = json.loads(organiser.get("/api/tournaments").text)["tournaments"]
    home, table = f"/tournaments/{sealed['id']}", f"/tournaments/{sealed['id']}/tables/{sealed['tables'][0]['id']}"
    places = [home, table, f"{table}/bots/1", f"{table}/deals/0/0", f"/api{home}", f"/api{home}/tables.csv"]
    places += [f"/api{table}{rest}" for rest in (".json", "/bots/1", "/bots/1/matches", "/deals/0/0")]
    assert {organiser.get(place).status for place in places} == {200}
    assert all(secret in everything_shown(server, "root", places) for secret in ("sealed final", "sphinx"))
    for id in (None, "1", "helper"):
        pages = signed_in(server, id)
        assert {pages.get(place).status for place in places} == {404}
        assert not re.search("sealed final|sphinx|riddle", everything_shown(server, id, places)), id
    for id in ("1", "helper"):
        for refused in (
            lambda client: client.tables("sealed final"),
            lambda client: list(client.records("sealed final")),
            lambda client: list(client.watch("sealed final")),
            lambda client: client.stub.GetRatings(
                pb.GetRatingsRequest(pooled_with=["sealed final"]), metadata=client.metadata
            ),
            lambda client: client.stub.GetLogs(
                pb.GetLogsRequest(bot="reds/bot", tournament="sealed final"), metadata=client.metadata
            ),
            lambda client: client.ask("FindCollusion", tournament="sealed final"),
            lambda client: client.ask("StartChallenge", bot="reds/bot", rival="root/sphinx"),
            lambda client: list(
                client.stub.DownloadBot(pb.DownloadBotRequest(bot="root/sphinx"), metadata=client.metadata)
            ),
            lambda client: list(client.ask("ExportAttempt", milestone="first", team="reds")),
            lambda client: list(client.ask("ExportAttempt", milestone="first", team="reds", practice=True)),
        ):
            with pytest.raises(ArenaError, match=r"There is no|Only|is hidden"), server.client(id) as client:
                refused(client)
    assert (
        "root/bot.py"
        not in zipfile.ZipFile(io.BytesIO(signed_in(server, "helper").get("/staff/entries.zip").content)).namelist()
    )
    with pytest.raises(ArenaError, match="is held back"):
        write_site(server.db, "sealed final", server.folder / "site", 0)
    with pytest.raises(ArenaError, match="the seeds would give it away"):
        play(server, "knockout", schedule="knockout", seeded_by="sealed final")

    def counts_only_what_is_published():
        listed = json.loads(signed_in(server, None).get("/api/tournaments").text)["tournaments"]
        return figures()["matches_stored"] == sum(each["matches_played"] for each in listed)

    eventually(counts_only_what_is_published)
    assert figures()["submissions"] == sum(len(each.submissions) for each in server.versions().values())
    server.arena("root", "publish", "sealed final")
    assert {signed_in(server, None).get(place).status for place in places} == {200}
    assert len(published) == len(json.loads(signed_in(server, None).get("/api/tournaments").text)["tournaments"]) - 1


def test_the_audit_log_says_who_read_and_changed_what(server, first):
    assert signed_in(server, "helper").get("/team/version/files?bot=golds/bot").status == 200
    assert signed_in(server, "root").get("/team/version/files?bot=sphinx").status == 200
    lines = json.loads(server.arena("root", "audit", "--json").stdout)["audit"]
    deeds = [(line["actor"], line["action"], line["team"], line["detail"].partition(":")[0]) for line in lines]
    expected = [
        ("root", "imported a class list", "", "6 listed, 6 new"),
        ("5", "submitted", "golds", "golds/bot v1"),
        ("root", "added a milestone", "", "first"),
        ("helper", "read files", "golds", "golds/bot v1"),
    ]
    assert [deed for deed in dict.fromkeys(deeds) if deed in expected] == expected
    assert ("root", "read files", "root", "root/sphinx v1") in deeds


def test_every_address_is_under_the_base_path(server):
    pages = signed_in(server, "root")
    assert pages.get("/healthz").text == "ok\n" and next(iter(pages.cookies.values()))["path"] == "/cs188"
    for path in ("/", "/tournaments", "/games", "/games/take-that/play", "/team", "/staff", "/staff/teams", "/nowhere"):
        addresses = re.findall(r'(?:href|src|action|data-progress|data-files)="(/[^"]*)"', pages.get(path).text)
        assert addresses and all(address.startswith("/cs188/") for address in addresses), path
    assert ask(server, "root", "ReplaceLink", person="6").credentials.link.startswith(f"{server.pages}/sign-in#")
    assert server.pages.endswith("/cs188")


def files_naming(server, pattern):
    # Opening the store here would drop this process's locks on it, so another process reads the files.
    found = subprocess.run(["grep", "-rliaE", pattern, server.data], capture_output=True, text=True).stdout.split()
    for path in server.data.rglob("*.zip"):
        with zipfile.ZipFile(path) as packed:
            found += [path for name in packed.namelist() if re.search(pattern.encode(), packed.read(name), re.I)]
    return found


def test_an_erased_person_is_in_no_file_and_the_tables_stay_right(server):
    enrol_class(server, 'email,name,team\nodrik@example.org,"Malthorne, Odrik",Odrik Malthorne\n')
    signature = "print('by Odrik Malthorne <odrik@example.org>')\n"
    fails = signature + "from arena_bots import run\nrun(lambda turn: int('Odrik Malthorne'))\n"
    server.submit("odrik@example.org", "odrik-malthorne", signature + FIRST_MOVE)
    server.submit("odrik@example.org", "broken", fails)
    ask(server, "root", "Disqualify", team="greens", reason="Copied from Odrik Malthorne.")
    ask(server, "root", "Disqualify", team="greens", undo=True)
    before = play(server, "finale", schedule="knockout", bots=["greedy"])
    assert files_naming(server, "malthorne") and files_naming(server, "vashtirel")

    # One whose team-mate stays leaves the code behind.
    assert not ask(server, "root", "ErasePerson", person="Quenna Vashtirel").removed_code
    assert signed_in(server, "007").get("/team/version/files?bot=bot").status == 200
    done = json.loads(server.arena("root", "erase", "odrik@example.org", "--json").stdout)
    assert done["removed_code"] and not done["still_named_in"]
    assert files_naming(server, "odrik|malthorne|quenna|vashtirel") == []
    with server.client() as client:
        after = client.tables("finale")[0]
    assert [(row.elo, row.error, row.matches) for row in after.rows] == [
        (row.elo, row.error, row.matches) for row in before.rows
    ]
    assert sum(row.bot.startswith(f"{done['team']}/") for row in after.rows) == 1
    pages = signed_in(server, "root")
    finale = json.loads(pages.get("/api/tournaments").text)["tournaments"][0]["id"]
    for path in (
        f"/tournaments/{finale}/bracket",
        f"/team?team={done['team']}",
        f"/team/version?bot={done['team']}/broken",
        "/staff/teams",
    ):
        assert pages.get(path).status == 200, path
    with pytest.raises(ArenaError, match="unknown or revoked"):
        ask(server, "odrik@example.org", "ListPeople")
    arena("backup", server.folder / "backup", "--data", server.data)
