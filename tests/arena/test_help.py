import re

import pytest

from support import arena


@pytest.mark.parametrize("command", ["", "submit", "token add"])
def test_help_shows_no_value_for_a_flag_that_takes_none(command):
    shown = arena(*command.split(), "--help").stdout
    assert re.search(r"--help +Show this message", shown)
    assert "<bool>" not in shown
