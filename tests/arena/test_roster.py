"""Class lists, teams and links, on a data folder."""

import csv
import json
import time

import pytest

from arena.contest import access_codes, accounts, joining, roster, settings, signing_in
from arena.contest.refusals import NameTaken, NotNow, OverLimit, WrongSecret
from arena.contest.rights import LOCAL_USER, Caller
from arena.contest.spreadsheets import links_csv
from arena_engine.errors import ArenaError
from arena_tournaments.readers.roster import read_roster
from arena_tournaments.store.access_codes import CodeKind
from arena_tournaments.store.database import Database
from support import arena

CLASS = "id,name,email,team\n1,Fox,fox@example.org,Reds\n2,Owl,owl@example.org,reds\n3,Élk,,\n"


@pytest.fixture
def db(tmp_path):
    return Database(tmp_path / "data", create=True)


def imported(db, text, **settings):
    return roster.import_list(db, LOCAL_USER, text, "class.csv", {}, **settings)


def teams(db):
    return {person.id: person.team for person in accounts.listed(db) if not person.revoked}


@pytest.mark.parametrize(
    ("text", "person"),
    [
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n,,,,,Manual Posting\n    Points Possible,,,,,10\n"
            '"Fox, Red",41,s007,fox@example.org,A,9\n"Student, Test",99,,5f3a,A,\n',
            ("41", "Fox, Red", "fox@example.org", ""),
        ),
        (
            "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id\nRed Fox,41,s007,rfox,A,Reds,5\n",
            ("41", "Red Fox", "", "Reds"),
        ),
        (
            '"First name","Last name","ID number","Email address",Groups\nRed,Fox,,Fox@example.org,Reds\n',
            ("fox@example.org", "Red Fox", "Fox@example.org", "Reds"),
        ),
        (
            "Spring term\n\n Team ;Student ID;Full name;;\nReds;007; Red\u00a0 Fox ;;\n;;;;\n",
            ("007", "Red Fox", "", "Reds"),
        ),
        ("Email\tRole\nfox@example.org\tStudent\n", ("fox@example.org", "fox@example.org", "fox@example.org", "")),
        ("Name\nFox\nFox\n", ("Fox", "Fox", "", "")),
        ("id,team\n41.0,3.0\n", ("41", "41", "", "3")),
        ('id,name\n"1,001",Fox\n1 001,Fox\n1.001,Fox\n3003,Total\nTotal,\n', ("1001", "Fox", "", "")),
    ],
    ids=["Canvas grades", "Canvas groups", "Moodle", "spreadsheet", "addresses", "names", "numbers", "totals"],
)
def test_a_list_is_read_as_its_program_saves_it(text, person):
    assert [row[1:] for row in read_roster(text, "class.csv", {})] == [person]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("Nummer,Gruppe\n1,a\n", "--column id=Number"),
        ("id\n1\n---\n", "line 3: .---. is not an id"),
        ("id\n1.23457E+11\n", "a spreadsheet has rounded the id"),
        ("id,name\n", "nobody under the header"),
        ("id,name\n1,Fox\n1,Owl\n", "line 3: the id .1. is on line 2 too"),
        ("id,name\n1,Fox\n,Owl\n", "line 3: .Owl. has neither an id nor an address"),
        ("id,team\n1,Reds\n2,a/b\n", "line 3: .a/b. cannot be the name of a team"),
        ("id,team\n1,Reds\n2,Staff\n", "line 3: .staff. is an organiser's team"),
        ("id\n" + "".join(f"{n}\n" for n in range(5001)), "limit of 5,000"),
    ],
    ids=range(10),
)
def test_a_bad_list_says_why_and_adds_nobody(db, text, message):
    accounts.add(db, "staff", organiser=True)
    with pytest.raises(ArenaError, match=message):
        imported(db, text)
    assert teams(db) == {"staff": "staff"}


def test_a_later_list_adds_moves_and_misses_people_and_keeps_their_links(db):
    first = imported(db, CLASS).added
    assert teams(db) == {"1": "Reds", "2": "Reds", "3": "team-1"}
    again = imported(db, CLASS)
    assert not (again.added or again.moved or again.missing)

    later = "id,team\n1,Blues\n3,\n4,Reds\n"
    done = imported(db, later)
    assert [[each.person.id for each in done.added], [each.id for each in (*done.moved, *done.missing)]] == [
        ["4"],
        ["1", "2"],
    ]
    assert teams(db) == {"1": "Blues", "2": "Reds", "3": "team-1", "4": "Reds"}
    fox = signing_in.identify(db, first[0].link)
    assert (fox.team, fox.name, fox.email) == ("Blues", "Fox", "fox@example.org")

    imported(db, later, remove_missing=True)
    with pytest.raises(WrongSecret):
        signing_in.identify(db, first[1].link)
    roster.remove(db, LOCAL_USER, "Élk")
    done = imported(db, CLASS)
    assert [each.person.id for each in done.added] == ["2"], "who dropped the course can come back"
    assert [each.id for each in done.revoked] == ["3"], "who was removed by hand stays out"


def test_a_file_of_links_is_a_class_list_of_the_same_people(db):
    first = imported(db, "id,name,team\n007,=1+1,3-1\n8,TRUE,mar-3\n9,'t Hooft,3-1\n")
    before = accounts.listed(db)
    assert not imported(db, links_csv(first.added).lstrip("\ufeff")).added
    assert accounts.listed(db) == before and {each.name for each in before} == {"=1+1", "TRUE", "'t Hooft"}


def test_someone_listed_by_address_is_the_same_person_once_they_have_an_id(db):
    imported(db, "id,email\n,fox@example.org\n")
    assert not imported(db, "id,email\n41,Fox@example.org\n").added


def test_replacing_a_link_locks_out_its_finder_and_no_team_mate(db):
    fox, owl, _ = imported(db, CLASS).added
    sessions = [signing_in.open_session(db, each.person) for each in (fox, owl)]
    new = signing_in.replace_link(db, LOCAL_USER, "fox@example.org")
    for secret in (fox.link, fox.token):
        with pytest.raises(WrongSecret):
            signing_in.identify(db, secret)
    assert [signing_in.caller_of(db, each).person for each in sessions] == [None, owl.person]
    assert [signing_in.identify(db, each).id for each in (new.link, new.token, owl.link, owl.token)] == list("1122")


def test_links_and_sessions_expire_and_are_stored_only_as_hashes(db, monkeypatch):
    fox = imported(db, CLASS).added[0]
    session, now = signing_in.open_session(db, fox.person), time.time()
    stored = b"".join(path.read_bytes() for path in db.folder.glob("arena.sqlite*"))
    assert b"fox@example.org" in stored
    assert not any(access_codes.secret_in(each).encode() in stored for each in (fox.link, fox.token, session))
    monkeypatch.setattr(time, "time", lambda: now + access_codes.DAYS[CodeKind.SESSION] * 86400 + 1)
    assert signing_in.caller_of(db, session).person is None
    assert signing_in.identify(db, fox.link) == fox.person
    monkeypatch.setattr(time, "time", lambda: now + access_codes.DAYS[CodeKind.LINK] * 86400 + 1)
    with pytest.raises(WrongSecret):
        signing_in.identify(db, fox.link)


def test_the_join_link_makes_a_team_and_only_its_invitation_adds_to_it(db):
    settings.change(db, LOCAL_USER, team_size=2)
    link = joining.set_open(db, LOCAL_USER, True)
    fox = Caller(joining.join(db, link, "Fox", new_team="Reds").person)
    with pytest.raises(NameTaken):
        joining.join(db, link, "Spy", new_team="reds")
    invitation = joining.invite(db, fox)
    assert joining.join(db, invitation, "Owl", new_team="ignored").person.team == "Reds"
    with pytest.raises(OverLimit, match="Reds is full"):
        joining.join(db, invitation, "Elk")
    roster.move(db, LOCAL_USER, "Owl", "Blues")
    with pytest.raises(WrongSecret):
        joining.join(db, invitation, "Owl again")
    joining.set_open(db, LOCAL_USER, False)
    with pytest.raises(WrongSecret):
        joining.join(db, link, "Late", new_team="Greens")
    with pytest.raises(NotNow):
        joining.invite(db, fox)


def test_the_command_writes_the_links_and_never_loses_an_earlier_file(tmp_path):
    def rows(name):
        return list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))

    (tmp_path / "class.csv").write_text("Nr;Wer;Gruppe\r\n12;=Élk();Reds\r\n", "utf-16")
    columns = ("--column", "id=Nr", "--column", "name=wer", "--column", "team=Gruppe")
    arena("contest", "--url", "https://example.org/cs1/", cwd=tmp_path)
    for _ in range(2):
        arena("roster", "import", "class.csv", *columns, "--links", "links.csv", cwd=tmp_path)
    (row,) = rows("links.1.csv")
    assert (row["id"], row["team"], row["name"]) == ("12", "Reds", "'=Élk()")
    assert row["link"].startswith("https://example.org/cs1/sign-in#")
    assert Caller.with_token(Database(tmp_path / "arena-data"), row["token"]).person.name == "=Élk()"
    assert rows("links.csv") == []
    assert (tmp_path / "links.1.csv").stat().st_mode & 0o077 == 0
    assert json.loads(arena("roster", "list", "--json", cwd=tmp_path).stdout)["people"][0]["team"] == "Reds"
