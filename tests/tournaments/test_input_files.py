import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from arena_engine.errors import ArenaError
from arena_tournaments.model.text import parse_duration
from arena_tournaments.readers.text import decode_text, read_text
from arena_tournaments.readers.toml import parse_toml, read_toml

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
ENCODINGS = [
    *((b"", name) for name in ("utf-8", "cp1252", "utf-16-le", "utf-16-be")),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
]


class Clock(BaseModel):
    move_time: float = Field(1, gt=0)


class Cup(BaseModel):
    name: str
    max_lineups: int = 500
    teams: bool = False
    bots: list[str] = []
    options: dict[str, object] = {}
    clock: Clock | None = None


def refusal(reader, *args):
    with pytest.raises(ArenaError) as caught:
        reader(*args)
    assert str(caught.value).isprintable()
    return str(caught.value)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("mark", "encoding"), ENCODINGS)
def test_every_usual_encoding_and_line_end_gives_the_same_text(tmp_path, mark, encoding, line_end):
    text = "name = 'Jetzt schlägt\u2019s 13 €'\nteams = true\n"
    (tmp_path / "cup").write_bytes(mark + text.replace("\n", line_end).encode(encoding))
    assert read_text(tmp_path / "cup") == text


@pytest.mark.parametrize(("mark", "encoding"), ENCODINGS)
@pytest.mark.parametrize(
    "rows", ["1,ÉÈ,1\n1,ÉÈ,2\n" * 9, "1,½,1\n1,€,2\n", "1,™,1\n" * 6, "1,a,1\n" * 9000 + "1,é,2\n"], ids=len
)
def test_names_that_look_like_no_language_keep_their_letters(mark, encoding, rows):
    text = "match,bot,rank\n" + rows
    assert decode_text(mark + text.encode(encoding), "file") == text


@pytest.mark.parametrize("text", ["", "a", "é", "€", "字"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_file_of_one_character_or_none_is_read(text, encoding):
    assert decode_text(text.encode(encoding), "file") == text


def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path):
    (tmp_path / "big").write_bytes(b"x" * 2049)
    (tmp_path / "book").write_bytes(b"PK\x03\x04rest")
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    assert refusal(read_text, tmp_path / "gone") == f"{tmp_path / 'gone'}: there is no such file."
    assert "is a folder" in refusal(read_text, tmp_path)
    assert "limit of 2 KiB" in refusal(read_text, tmp_path / "big", 2048)
    assert "a workbook" in refusal(read_text, tmp_path / "book")
    assert "not text" in refusal(read_text, tmp_path / "binary")
    assert len(read_text(tmp_path / "big", 2049)) == 2049


def test_an_endless_file_is_refused_at_the_limit():
    assert "limit of 1 MiB" in refusal(read_text, "/dev/zero")


@seeded
@given(st.sampled_from([mark for mark, _ in ENCODINGS]), st.binary())
def test_any_bytes_give_clean_text_or_a_refusal(mark, content):
    try:
        text = decode_text(mark + content, "file")
    except ArenaError as error:
        assert str(error).startswith("file: ")
    else:
        assert not re.search("[\0\r\ufeff]", text)


def test_keys_may_be_spelled_loosely_and_free_tables_keep_their_keys(tmp_path):
    (tmp_path / "cup.toml").write_text(
        'Format = 1\n\n  NAME\u00a0= " True cup "\nMax-Lineups = 7\nteams = TRUE\nbots = [" a ", "b"]\n'
        '[Options]\n"X-1" = 2\n[CLOCK]\n"move time" = 2\n',
        encoding="utf-16",
    )
    assert read_toml(tmp_path / "cup.toml", Cup) == Cup(
        name="True cup", max_lineups=7, teams=True, bots=["a", "b"], options={"X-1": 2}, clock=Clock(move_time=2)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name = "a"\n# bot = 1\nbot = []', 'cup.toml, line 3: "bot" is not a key. Did you mean "bots"?'),
        ('name = "a"\n[clock]\nmove_tim = 1', 'line 3: "move_tim" is not a key. Did you mean "move_time"?'),
        ('name = "a"\nName = "b"', '"Name" sets "name" a second time'),
        ("teams = true", 'cup.toml: the key "name" is missing.'),
        ('name = "a"\nMAX-LINEUPS = "many"', 'line 2: max_lineups = "many" will not do: it should be a whole number.'),
        ('name = "a"\n[clock]\nmove_time = 0', "line 3: move_time = 0 will not do: it should be greater than 0."),
        ("format = 2\nnew_key = 1", "line 1: format is above 1: the file is for a newer Card Arena."),
        ("format = true", "Write format = 1."),
        ("\nname = spring", 'line 2: "name = spring" is not valid TOML. Invalid value. Text needs quotes'),
        ("name = \u201ca\u201d", "Use straight quotes"),
        ('name = "C:\\Users"', "Write paths with /"),
        ("name: a", "Write key = value."),
        ('bots = ["a",\n', "line 1"),
        ('"\\u001b[2J" = 1', "\\x1b[2J"),
        ("bots = " + "[" * 100_000, "deeper than the limit of 16"),
        ("a." * 100_000 + "a = 1", "deeper than the limit of 16"),
        ("max_lineups = " + "9" * 5000, "too many digits"),
        ("name = 0x" + "f" * 5000, "too many digits"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_mistake_in_toml_gets_one_line_with_its_place_and_cause(text, message):
    assert message in refusal(parse_toml, text, Cup, "cup.toml")


def test_brackets_and_dots_in_text_are_not_nesting():
    assert parse_toml(f"name = '{'[.' * 50}' # {'[' * 50}", Cup, "cup.toml").name == "[." * 50


PIECES = [
    *Cup.model_fields,
    "format",
    "move_time",
    *"=[]{}.,\"'#\\\n\n ",
    " = ",
    '"""',
    "1",
    "nan",
    "True",
    "é",
    "\x1b",
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_toml_gives_a_model_or_one_line(text):
    try:
        assert parse_toml(f'name = "a"\n{text}', Cup, "cup.toml").name == "a"
    except ArenaError as error:
        assert str(error).startswith("cup.toml")
        assert str(error).isprintable()


@pytest.mark.parametrize(
    ("written", "seconds"),
    [("500ms", 0.5), (" 2 S ", 2), ("1.5", 1.5), (3, 3), (1e-5, 1e-5), ("0,25s", 0.25), ("2min", 120), ("1h", 3600)],
)
def test_a_time_may_have_a_unit(written, seconds):
    assert parse_duration(written) == seconds


@pytest.mark.parametrize("written", ["", "soon", "-1s", "nan", "inf", "1e999", "1,500ms", "2 weeks", True])
def test_what_is_not_clearly_a_time_is_refused(written):
    assert "time" in refusal(parse_duration, written)


@seeded
@given(st.text("0123456789.,-e msh", max_size=8))
def test_any_time_is_within_the_limits_or_refused(text):
    try:
        assert 0 <= parse_duration(text) <= 365 * 86400
    except ArenaError as error:
        assert "time" in str(error)
