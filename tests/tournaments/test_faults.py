"""Real bots that misbehave, each beside three house bots."""

import pytest

from arena_engine.games import GAMES
from arena_engine.records import replay, to_record
from arena_tournaments.model.matches import unpack_replay
from arena_tournaments.referee.output import KEPT_BYTES
from support.referee import RAW, kit_bot, play, raw_bot, script
from support.shipping import write_files

HOUSE = ("greedy", "random", "random")
BOT = 1
QUICK = {"move_time": 0.2, "bank": 0.2}
# Its first deal, and a try every two seconds until the forfeits between tries have used up 20 deals.
MOST_TRIES = 7


def against_house(bot, **flags):
    """Plays, and checks what holds after any fault: the offender is last, and the others keep their order."""
    played = play(bot, *HOUSE, **flags)
    assert len(played.matches) == played.plan.matches
    setups = {event.id: event.setup for event in played.plan.events}
    for block, result in played.blocks:
        for match in (match for match in result.matches if match.faults):
            (fault,) = match.faults
            assert match.seats[fault.seat] == BOT
            assert match.ranks[fault.seat] == 4
            as_played = replay(to_record(setups[block.event], *unpack_replay(match.replay)))
            assert as_played.turns[fault.turn].seat == fault.seat
            others = [as_played.ranks[seat] for seat in range(4) if seat != fault.seat]
            assert [rank for rank in match.ranks if rank != 4] == [1 + sum(o < own for o in others) for own in others]
    return played


def test_a_bot_that_never_connects_fails_to_start_and_then_forfeits(tmp_path):
    played = against_house(script(tmp_path, "asleep", "import time; time.sleep(600)"), start_time=0.5, deals=20)
    assert (played.kinds, len(played.faults)) == ({"no_start", "forfeit"}, 80)
    assert sum(fault.kind == "no_start" for fault in played.faults) <= 4 * MOST_TRIES
    assert played.faults[0].message == "did not connect within 0.5 s"


def test_a_bot_that_cannot_start_is_quoted(tmp_path):
    played = against_house(script(tmp_path, "broken", "import no_such_module"), deals=1)
    assert played.kinds == {"no_start"}
    assert "no_such_module" in played.faults[0].message
    (noted,) = (line for line in played.output.splitlines() if line.startswith("[arena]"))
    assert " and 3 more: exited with status 1" in noted


def test_a_bot_that_dies_between_opening_its_stream_and_its_hello_is_quoted(tmp_path):
    code = "import time; time.sleep(0.5); import no_such_module"
    write_files(tmp_path / "late", {"bot.toml": 'protocol = "stdio"\nrun = "python bot.py"', "bot.py": code})
    played = against_house(str(tmp_path / "late"), deals=1)
    assert played.kinds == {"no_start"}
    assert all("no_such_module" in fault.message for fault in played.faults)


def test_a_bot_that_always_exits_crashes_until_it_is_suspended(tmp_path):
    played = against_house(kit_bot(tmp_path, "quitter", "os._exit(3)"), deals=20)
    assert played.kinds == {"crash", "forfeit"}
    assert played.faults[0].message == "exited with status 3"
    assert len(played.faults) == 80
    assert sum(fault.kind == "crash" for fault in played.faults) <= 4 * MOST_TRIES


def test_an_exception_in_one_turn_of_a_hundred_costs_just_that_match(tmp_path):
    bot = kit_bot(tmp_path, "flaky", "if turn.rng.random() < 0.01: raise ValueError('bad luck')")
    played = against_house(bot, deals=25)
    assert {(fault.kind, fault.message) for fault in played.faults} == {("error", "ValueError: bad luck")}
    assert 10 < len(played.faults) < 50
    assert "in choose" in played.output


@pytest.mark.parametrize(("failing", "kind"), [("os._exit(1)", "crash"), ("time.sleep(600)", "timeout")])
def test_a_death_amid_a_batch_is_charged_to_the_turn_that_caused_it(tmp_path, failing, kind):
    unlucky = "if turn.rng.random() < 0.004: "
    expected = against_house(kit_bot(tmp_path, "raises", unlucky + "raise ValueError"), deals=8)
    played = against_house(kit_bot(tmp_path, "dies", unlucky + failing), deals=8, **QUICK)
    assert len(expected.faults) >= 2
    assert played.kinds == {kind}
    assert [match._replace(faults=[]) for match in played.matches] == [m._replace(faults=[]) for m in expected.matches]


def test_a_death_that_no_turn_causes_costs_one_match(tmp_path):
    body = f"""
        turns.append(turn)
        if len(turns) == 100:
            try:
                os.mkdir({str(tmp_path / "died")!r})
                os._exit(1)
            except FileExistsError:
                pass
    """
    played = against_house(kit_bot(tmp_path, "once", body, "turns = []"), deals=10)
    assert [fault.kind for fault in played.faults] == ["crash"]


def test_a_late_answer_is_a_timeout(tmp_path):
    played = against_house(kit_bot(tmp_path, "late", "time.sleep(1)"), deals=1, **QUICK)
    assert [fault.kind for fault in played.faults] == ["timeout"] * 4


def test_the_bank_pays_for_one_slow_move(tmp_path):
    bot = kit_bot(tmp_path, "warming", "time.sleep(naps.pop() if naps else 0)", "naps = [0.5]")
    assert not against_house(bot, deals=1, move_time=0.1, bank=2).faults


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("move=turn.tightrope.seat + 5000", "which is not a move of tightrope"),
        ("move=-1", "which is not a move of tightrope"),
        ("move=min(set(range(1, 51)) - set(turn.legal_moves))", "which was not a legal move"),
        ("", "answered without a move"),
    ],
)
def test_an_illegal_move_costs_the_match_and_the_bot_plays_on(tmp_path, answer, message):
    bot = raw_bot(tmp_path, "cheat", f"replies = [message(answers=[Answer(turn_id=turn.id, {answer})])]")
    played = against_house(bot)
    assert [fault.kind for fault in played.faults] == ["illegal"] * 8
    assert all(message in fault.message for fault in played.faults)


def test_garbage_is_a_protocol_fault(tmp_path):
    played = against_house(raw_bot(tmp_path, "babble", r"replies = [b'\xff\xff not a message']"), deals=1)
    assert played.kinds == {"protocol"}


@pytest.mark.parametrize("hello", ["", """print('{"hello": {"protocol_version": 1}}'); input(); input()"""])
def test_garbage_in_json_lines_is_a_protocol_fault_that_quotes_it(tmp_path, hello):
    code = f"""{hello}\nprint('{{"anwsers": []}}'); input(); input()"""
    write_files(tmp_path / "babble", {"bot.toml": 'protocol = "stdio"\nrun = "python bot.py"', "bot.py": code})
    played = against_house(str(tmp_path / "babble"), deals=1)
    assert played.kinds == {"protocol"}
    assert 'no field named "anwsers"' in played.faults[0].message


@pytest.mark.parametrize(
    ("hello", "message"),
    [
        ("message(hello=Hello(protocol_version=9))", "version 9"),
        ("message(answers=[Answer()])", "hello"),
        ("message(hello=Hello(protocol_version=1, games=['Not a game!']))", "none of the games"),
    ],
)
def test_a_wrong_hello_is_a_protocol_fault(tmp_path, hello, message):
    played = against_house(raw_bot(tmp_path, "stranger", hello=hello), deals=1)
    assert played.kinds == {"protocol"}
    assert message in played.faults[0].message


def test_a_game_that_the_hello_leaves_out_is_forfeited(tmp_path):
    bot = raw_bot(tmp_path, "picky", hello="message(hello=Hello(protocol_version=1, games=['dealt']))")
    assert {(f.kind, f.message) for f in against_house(bot, deals=1).faults} == {("forfeit", "does not play tightrope")}


def test_a_flood_of_output_is_drained_and_capped(tmp_path):
    played = against_house(kit_bot(tmp_path, "loud", "print('x' * 300_000, file=sys.stderr)", "print('first words')"))
    assert not played.faults
    assert "first words" in played.output
    assert all(len(result.output[BOT]) < 2 * KEPT_BYTES + 100 for _, result in played.blocks)


def test_repeated_and_unknown_answers_are_dropped(tmp_path):
    body = """
        wrong = [Answer(turn_id=turn.id + offset, move=9999) for offset in (0, -1, 500)]
        replies += [message(answers=wrong)]
    """
    assert against_house(raw_bot(tmp_path, "echo", body)).matches == against_house(raw_bot(tmp_path, "plain")).matches


def test_a_bot_gets_no_more_turns_at_once_than_it_asked_for_and_every_result(tmp_path):
    hello = "message(hello=Hello(protocol_version=1, batch_size=3))"
    loop = "    for turn in response.turns:\n"
    file = f"open({str(tmp_path / 'log')!r}, 'a')"
    log = f"    print(len(response.turns), *(result.match_id for result in response.results), file={file})\n"
    code = RAW.format(hello=hello, body="").replace(loop, log + loop)
    played = against_house(script(tmp_path, "threes", code), deals=12)
    messages = [line.split() for line in (tmp_path / "log").read_text().splitlines()]
    assert max(int(turns) for turns, *_ in messages) == 3
    key = played.plan.events[0].key
    told = sorted(match_id for _, *results in messages for match_id in results)
    assert told == sorted(key.match_id(match.deal, match.rotation) for match in played.matches)


@pytest.mark.parametrize(
    ("games", "deals"),
    [(["tightrope"], 100), pytest.param(list(GAMES), 500, marks=pytest.mark.release)],
    ids=["400 matches", "10,000 matches"],
)
def test_a_bot_that_always_hangs_holds_up_a_tournament_for_at_most_eight_clocks(tmp_path, games, deals):
    played = play(kit_bot(tmp_path, "stuck", "time.sleep(600)"), *HOUSE, games=games, deals=deals)
    assert len(played.matches) == 4 * deals * len(games)
    assert played.kinds == {"timeout", "forfeit"}
    asked = [result for block, result in played.blocks if BOT not in block.suspended]
    # Its processes stall side by side, each for a full clock of six seconds.
    stalls = [
        sum(fault.kind == "timeout" for match in result.matches for fault in match.faults) / 4 for result in asked
    ]
    assert sum(stalls) <= 8


def test_a_flood_of_answers_in_one_message_is_a_protocol_fault(tmp_path):
    played = against_house(raw_bot(tmp_path, "spam", "replies = [message(answers=[Answer()] * 5000)]"), deals=1)
    assert {(fault.kind, fault.message) for fault in played.faults} == {
        ("protocol", "sent more than 4,096 answers in one message")
    }


def test_games_that_the_arena_does_not_know_are_dropped_from_a_hello(tmp_path):
    hello = "message(hello=Hello(protocol_version=1, games=['Not a game!', 'tightrope', 'tightrope']))"
    assert against_house(raw_bot(tmp_path, "worldly", hello=hello), deals=1).blocks[0][1].claims == {
        BOT: ("tightrope",)
    }


def test_a_timeout_counts_the_answers_that_named_an_unknown_turn(tmp_path):
    bot = raw_bot(tmp_path, "muddled", "replies = [message(answers=[Answer(move=turn.legal_moves[0])] * 2)]")
    played = against_house(bot, deals=1, **QUICK)
    assert played.kinds == {"timeout"}
    assert all("2 answers named an unknown turn" in fault.message for fault in played.faults)
