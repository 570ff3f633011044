"""Pages and data over real HTTP."""

import base64
import csv
import html
import io
import json
import re
from urllib.parse import urldefrag, urljoin

import pytest

from arena.bench import web as bench
from arena.bench.page_client import PageClient
from arena.web import lookup, profiles
from arena.web.rendering import STATIC
from arena_engine.games import GAMES
from arena_engine.records import replay
from arena_tournaments.store import fitting, matches, tournaments
from arena_tournaments.store.database import Database
from support import ROOT, arena, web
from support.browser import fetch, serving

CUP = f"/tournaments/{web.CUP}"
LADDER = f"/tournaments/{web.LADDER}"

# These need a running contest or a knockout, and the table of rights tries them on one.
OF_A_CONTEST = "/(sign-in|team|staff|healthz|bracket)$"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return web.filled_store(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def url(db):
    with serving(db) as address:
        yield address


@pytest.fixture(scope="module")
def everything(url):
    """The text of each address that links lead to, and of the data behind it. Of the replays, only the first deal's."""
    found, waiting = {}, [url + "/", url + "/api/tournaments"]
    while waiting:
        if (address := waiting.pop()) in found or re.search(rf"/deals/(?!0/0)|{OF_A_CONTEST}", address):
            continue
        answer = fetch(address)
        assert answer.status == 200, address
        found[address] = answer.text
        if "html" in answer.headers["Content-Type"]:
            targets = re.findall(r'(?:href|src)="([^"]*)"', answer.text)
            waiting += [urldefrag(urljoin(address, html.unescape(target))).url for target in targets]
            if re.search(r"/bots/\d+$", address):
                data = address.replace("/tournaments", "/api/tournaments")
                waiting += [data, f"{data}/matches?faults=1", data.partition("/tables")[0]]
    return found


def test_every_link_leads_to_a_page_of_this_server(everything, url):
    assert all(address.startswith(url) for address in everything)
    for path in (f"{CUP}/tables/5/bots/5", f"{CUP}/tables/3/deals/0/0", f"/api{LADDER}/tables/6/deals/0/0"):
        assert url + path in everything


def test_nothing_gives_out_a_key_a_log_a_path_or_an_owners_fault(everything, db):
    keys = [tournaments.key_of(db, id).secret for id in (web.CUP, web.LADDER)]
    secrets = [web.LOG, "bot printed", "hidden place", "unlisted", str(db.folder), web.KEY.secret.decode()]
    secrets += [key.hex() for key in keys] + [base64.b64encode(key).decode() for key in keys]
    assert [(address, secret) for address, text in everything.items() for secret in secrets if secret in text] == []


def test_a_fault_is_quoted_only_for_a_bot_with_no_owner(url):
    (fault,) = fetch(f"{url}/api{CUP}/tables/1/deals/0/0").json["faults"]
    assert fault["message"] == "OSError: no …/weights.bin or …/w.bin"
    (fault,) = fetch(f"{url}/api{LADDER}/tables/6/deals/0/0").json["faults"]
    assert (fault["kind"], fault["message"]) == ("error", matches.WITHHELD)


def test_a_table_does_not_quote_an_owners_bot(tmp_path):
    db = web.filled_store(tmp_path)
    steps = tournaments.find(db, "ladder")
    web.play_deals(db, steps, steps.events[0], [(5, 1, 2, 4)], {5: web.OWNERS_WORDS})
    web.finish(db, steps)
    with serving(db) as url:
        (table,) = fetch(f"{url}/api/tournaments/ladder/tables.json").json["tables"]
    assert [(row["bot"], row["first_fault"]) for row in table["rows"] if row["faults"]] == [("ada/fox", None)]


def test_names_stay_text_in_pages(everything):
    pages = [text for text in everything.values() if text.startswith("<!doctype")]
    assert any(html.escape(web.SCRIPT) in page for page in pages)
    assert not any("<script>alert" in page or "<i>Coupe" in page for page in pages)


def test_a_formula_stays_text_in_csv(url):
    text = fetch(f"{url}/api{CUP}/tables/1.csv").text
    assert text.startswith("\ufeff")
    assert {row["bot"] for row in csv.DictReader(io.StringIO(text[1:]))} == {*web.NAMES, "'=1+1"} - {"=1+1"}


@pytest.mark.parametrize("path", ["/", "/api/tournaments", "/static/felt.js", "/nowhere"])
def test_every_answer_forbids_inline_and_foreign_content(url, path):
    headers = fetch(url + path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_the_json_tables_are_those_of_the_command_line(url, db):
    printed = json.loads(arena("ratings", "ladder", "--json", "--data", db.folder).stdout)
    assert fetch(f"{url}/api/tournaments/ladder/tables.json").json == printed


def test_a_served_record_replays_to_its_scores(url):
    record = fetch(f"{url}/api{CUP}/tables/3/deals/7/2").json
    assert replay(record).scores == record["scores"]


@pytest.mark.parametrize("table", range(1, 6))
def test_a_bots_own_results_agree_with_its_table(url, table):
    (rated,) = fetch(f"{url}/api{CUP}/tables/{table}.json").json["tables"]
    bot = fetch(f"{url}/api{CUP}/tables/{table}/bots/{web.NAMES.index(rated['rows'][0]['bot']) + 1}").json
    assert [seat["wins"] / seat["matches"] for seat in bot["seats"]] == pytest.approx(
        rated["rows"][0]["win_rate_by_seat"], abs=1e-4
    )
    scores = {
        web.NAMES[versus.pop("id") - 1]: profiles.Versus(**versus).score(rated["ties"] == "drop")
        for versus in bot["opponents"]
    }
    expected = {rated["rows"][met["opponent"]]["bot"]: met["score"] for met in rated["head_to_head"] if not met["row"]}
    assert scores == pytest.approx(expected, abs=1e-4)


def test_paging_gives_each_of_a_bots_matches_once(url, db):
    def listed(query):
        found, before = [], ""
        while before is not None:
            page = fetch(f"{url}/api{CUP}/tables/1/bots/5/matches?{query}&before={before}").json
            found += [(match["deal"], match["rotation"]) for match in page["matches"]]
            before = page["before"]
        return sorted(found)

    own = [match for match in matches.of_event(db, tournaments.find(db, web.CUP_NAME).events[0]) if 5 in match.seats]
    assert len(own) > 4 * profiles.DEALS_PER_PAGE
    assert listed("") == [match[:2] for match in own]
    assert listed("opponent=2") == [match[:2] for match in own if 2 in match.seats] != listed("")
    assert listed("faults=1") == [(0, rotation) for rotation in range(4)]


def test_a_replaced_version_is_off_the_table_and_on_its_bots_page(url):
    (table,) = fetch(f"{url}/api{LADDER}/tables/6.json").json["tables"]
    assert [row["version"] for row in table["rows"] if row["bot"] == "ada/fox"] == [2]
    old = fetch(f"{url}/api{LADDER}/tables/6/bots/3").json
    assert (old["hidden"], old["row"], old["versions"]) == (True, None, [5, 3])
    assert [point["deals"] for point in old["history"]] == [2, 4, 6]
    assert f'href="{LADDER}/tables/6/bots/3"' in fetch(f"{url}{LADDER}/tables/6/bots/5").text


def test_rotations_with_a_dialled_in_bot_are_said_to_differ(url):
    assert "different cards" in fetch(f"{url}{LADDER}/tables/6/deals/0/0").text
    assert "different cards" not in fetch(f"{url}{LADDER}/tables/6/deals/11/0").text


def test_no_page_view_fits_ratings(tmp_path, monkeypatch):
    db = Database(tmp_path, create=True)
    cup = web.new_tournament(db, "cup", [GAMES["dealt"].setup()], "abcd", 9)
    web.play_deals(db, cup, cup.events[0], [(1, 2, 3, 4)])
    fits = []
    build_table = fitting.build_table
    monkeypatch.setattr(fitting, "build_table", lambda *a, **k: fits.append(1) or build_table(*a, **k))
    pages = ["", "/1", "/1/tables/1", "/1/tables/1/bots/1", "/1/tables/1/deals/0/0"]
    data = ["", "/1", "/1/tables.json", "/1/tables/1.csv", "/1/tables/1/bots/1", "/1/tables/1/bots/1/matches"]
    paths = ["/", *(f"/tournaments{path}" for path in pages), *(f"/api/tournaments{path}" for path in data)]
    with serving(db) as url:
        assert {fetch(url + path).status for path in paths} == {200}
        assert fits == []
        web.finish(db, cup)
        web.play_deals(db, cup, cup.events[0], [(1, 2, 3, 4)])
        assert {fetch(url + path).status for path in paths} == {200}
        assert fetch(f"{url}/api/tournaments/1/tables.json").json["tables"][0]["deals"] == 1
    assert fits == [1]


@pytest.mark.parametrize(
    "path",
    [
        "/tournaments/9",
        "/tournaments/" + "9" * 5000,
        "/tournaments/%C2%B2",
        f"{CUP}/tables/6",
        f"{CUP}/tables/1/bots/77",
        f"{CUP}/tables/1/deals/21/0",
        f"{CUP}/tables/1/deals/0/4",
        f"{CUP}/tables/1/deals/-1/0",
        f"{CUP}/tables.xml",
        "/games/chess",
    ],
    ids=lambda path: path[:40],
)
def test_what_is_not_stored_is_not_found(url, path):
    page, data = fetch(url + path), fetch(f"{url}/api{path}")
    assert (page.status, data.status) == (404, 404)
    assert "There is no such" in page.text
    assert data.json["error"].startswith("There is no such")


def test_a_bad_filter_is_refused_with_its_name(url):
    answer = fetch(f"{url}/api{CUP}/tables/1/bots/1/matches?before=soon")
    assert (answer.status, answer.json["error"]) == (
        400,
        'before must be a whole number of up to 15 digits, not "soon".',
    )


def test_the_list_of_tournaments_is_paged(url, monkeypatch):
    monkeypatch.setattr(lookup, "TOURNAMENTS_PER_PAGE", 1)
    first = fetch(f"{url}/api/tournaments").json
    second = fetch(f"{url}/api/tournaments?before={first['before']}").json
    assert [each["name"] for each in first["tournaments"] + second["tournaments"]] == ["ladder", web.CUP_NAME]
    assert second["before"] is None


def test_an_empty_store_has_a_first_page(tmp_path):
    with serving(Database(tmp_path, create=True)) as url:
        assert "There are none yet" in fetch(url).text
        assert fetch(f"{url}/tournaments/ladder").status == 404


def test_each_documented_address_answers(url):
    documented = re.findall(r"^\| `(/[^` ]*)`", (ROOT / "docs/web.md").read_text(), re.MULTILINE)
    assert len(documented) > 12
    for path in (each for each in documented if not re.search(OF_A_CONTEST, each)):
        filled = re.sub(r"[A-Z]+", lambda name: "dealt" if name[0] == "GAME" else "1", path)
        assert fetch(url + filled).status == 200, path


def test_the_benchmark_serves_both_stores():
    (row,) = bench.rows(0.05, matches=2000)
    assert min(row.ours, row.theirs) > 0
    assert "2,000 matches" in row.work


def test_a_script_is_the_same_packed_or_plain_and_is_not_sent_to_one_who_has_it(url):
    pages, path = PageClient(url), "/static/cards.js"
    packed, plain = pages.get(path), pages.send("GET", path, None, {"Accept-Encoding": "identity"})
    assert packed.content == plain.content == (STATIC / "cards.js").read_bytes()
    assert [each.headers["Content-Encoding"] for each in (packed, plain)] == ["gzip", None]
    assert "javascript" in packed.headers["Content-Type"]
    assert pages.send("GET", path, None, {"If-None-Match": packed.headers["ETag"]}).status == 304
    assert [pages.get(each).status for each in ("/static/none.js", "/static/../app.py")] == [404, 404]
