import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.model.deals import Fixture
from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.settings import TournamentSettings, setups_for
from arena_tournaments.readers.toml import parse_toml
from arena_tournaments.readers.tournament_file import gather_settings
from support import FULL
from support.shipping import write_files

CUP = """\
name = "Coupe d'été"
games = ["dealt", "take-that"]
bots = ["greedy", "random"]
players = 3
move_time = 0.5

[options]
tokens = 3
expert = true
"""
CARELESS = """\

  Name = " Coupe d'été "
GAMES = ["Krass Kariert", " TAKE THAT "]

Bots = [" Greedy", "RANDOM "]
players   =   3
Move-Time = "500 ms"

[Options]
Tokens = "3"
EXPERT = True
"""


def meaning(path):
    read = gather_settings(path, {})
    bots = [local_bots.find_bot(spec) for spec in read.bots]
    return read.name, read.move_time, bots, setups_for(read.games, read.players, read.options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_means_the_same_however_it_was_typed_and_saved(tmp_path, encoding, newline):
    (tmp_path / "plain.toml").write_text(CUP, "utf-8")
    (tmp_path / "saved.toml").write_text(CARELESS, encoding, newline=newline)
    assert meaning(tmp_path / "saved.toml") == meaning(tmp_path / "plain.toml")


WORDS = st.sampled_from(
    ["greedy", "random", "search:sims=3", "dealt", "thirteen", "tokens", "deck", "teams", "4", "2s"]
)
SCALARS = st.one_of(WORDS, st.integers(-2, 7), st.integers(), st.booleans(), st.floats(), st.text(max_size=8))
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2), max_leaves=5
)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {as_toml(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@settings(derandomize=True, database=None, deadline=None, max_examples=2000 if FULL else 300)
@given(st.dictionaries(st.sampled_from(list(TournamentSettings.model_fields)), VALUES, max_size=2))
def test_any_value_of_any_key_gives_a_plan_or_a_plain_refusal(values):
    text = "".join(f"{key} = {as_toml(value)}\n" for key, value in {"bots": ["greedy", "random"], **values}.items())
    with suppress(ArenaError):
        read = parse_toml(text, TournamentSettings, "cup.toml")
        challenger = local_bots.find_bot(read.challenger) if read.challenger else None
        plan = running.plan_locally(read, [local_bots.find_bot(spec) for spec in read.bots], challenger)
        for event in plan.events:
            for lineup in event.lineups[-1:]:
                assert len(event.deal(Fixture(event.id, lineup, 0, 1), 0).seats) == (read.players or 4)


@pytest.mark.parametrize("path", [r"bots\fox.py", r".\bot.py", r"old\new\trap.py", r"a\\b\rex.py"])
@pytest.mark.parametrize("line", ['bots = ["random", "{}"]', 'Challenger = "{}"'])
def test_a_windows_path_that_toml_reads_as_an_escape_is_refused_as_it_was_typed(tmp_path, line, path):
    (tmp_path / "cup.toml").write_text(f"deals = 1\n{line.format(path)}\n")
    with pytest.raises(ArenaError) as caught:
        gather_settings(tmp_path / "cup.toml", {})
    assert f'cup.toml, line 2: in "{path}", TOML reads a backslash' in str(caught.value)


def test_a_windows_path_in_single_quotes_or_with_doubled_backslashes_is_found(tmp_path):
    (tmp_path / "cup.toml").write_text(r"""bots = ['bots\fox.py', "bots\\fox.py"]""")
    found = {local_bots.beside(tmp_path / "cup.toml", bot) for bot in gather_settings(tmp_path / "cup.toml", {}).bots}
    assert found == {str(tmp_path / "bots/fox.py")}


def test_a_house_name_beside_a_bots_folder_of_that_name_is_the_house_bot_with_a_warning(tmp_path, monkeypatch, caplog):
    write_files(tmp_path, {"greedy/bot.py": "", "random/notes.txt": "", "cup/search/bot.toml": ""})
    monkeypatch.chdir(tmp_path)
    assert [local_bots.find_bot(name).kind for name in ("greedy", "greedy", "random")] == [Kind.HOUSE] * 3
    assert local_bots.find_bot("./greedy").root == tmp_path / "greedy"
    assert local_bots.beside(tmp_path / "cup/cup.toml", "search") == "search"
    assert caplog.messages == [
        f"greedy is the house bot. For your folder {tmp_path / 'greedy'}, write ./greedy",
        f"search is the house bot. For your folder {tmp_path / 'cup/search'}, write ./search",
    ]
