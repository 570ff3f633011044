import pytest

from arena_tournaments.referee.clock import Clock
from arena_tournaments.sandbox.procfs import Usage


class Bot:
    """A clock of 1 s a move and 5 s in the bank, in a world whose time the test moves."""

    def __init__(self):
        self.now = self.cpu = self.waiting = 0.0
        self.clock = Clock(1, 5, lambda: Usage(self.cpu, self.waiting), lambda: self.now)

    def spend(self, wall, cpu=0.0, waiting=0.0):
        self.now, self.cpu, self.waiting = self.now + wall, self.cpu + cpu, self.waiting + waiting

    def move(self, wall, answers=1, **usage):
        self.clock.start()
        self.spend(wall, **usage)
        in_time = self.clock.answered(answers)
        self.clock.stop()
        return in_time


@pytest.fixture
def bot():
    return Bot()


def test_each_answer_adds_the_move_time(bot):
    bot.move(4, answers=2)
    assert bot.clock.remaining() == 4


def test_quick_answers_never_fill_the_clock_past_its_capacity(bot):
    for _ in range(100):
        bot.move(0.0001)
    bot.clock.start()
    bot.spend(6.1)
    assert bot.clock.remaining() < 0


def test_the_clock_stands_still_while_nothing_is_owed(bot):
    bot.spend(100)
    assert bot.clock.remaining() == 6


def test_waiting_for_a_cpu_is_free(bot):
    bot.move(10, cpu=2, waiting=8)
    assert bot.clock.remaining() == 5
    assert bot.clock.take_spent() == 2


def test_cpu_time_counts_when_it_is_greater_and_out_of_turn_too(bot):
    bot.spend(3, cpu=3)
    assert bot.move(0.5, cpu=2)
    assert bot.clock.remaining() == 2
    assert not bot.move(0.5, cpu=2.5)


def test_an_answer_that_the_referee_was_slow_to_read_stands(bot):
    assert bot.move(60)
    assert bot.clock.remaining() == 1


def test_waiting_for_a_cpu_is_no_way_to_stall_for_ever(bot):
    bot.clock.start()
    bot.spend(81, waiting=81)
    assert bot.clock.remaining() < 0
