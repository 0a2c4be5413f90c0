from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abml.data.text import decode
from abml.errors import AbmlError, AbmlWarning

PATH = Path("t.csv")
ROWS = "id,age,dx\n" + "P001,81,ill\n" * 30_000


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("sévère légère", "cp1252"),
        ("Fièvre à Genève", "cp1252"),
        ("niño años", "cp1252"),
        ("Übelkeit Größe", "cp1252"),
        ("bolečina moški", "cp1250"),
        ("gorączka ból", "cp1250"),
        ("болен здоров", "cp1251"),
    ],
)
def test_a_code_page_is_known_from_a_few_words_anywhere(words, encoding):
    table = "".join(f"P002,40,{word}\n" for word in words.split())
    for text in (f"id,age,dx\n{table}", ROWS + table, f"data: t.csv\nhistory:\n  - note: {words}\n"):
        with pytest.warns(AbmlWarning, match=f"Windows-{encoding[2:]}"):
            assert decode(text.encode(encoding), PATH) == text


@settings(deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")), st.sampled_from(["", ROWS]))
def test_valid_utf8_is_never_misread(text, before):
    assert decode((before + text).encode(), PATH) == before + text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_decides(encoding):
    text = ROWS + "Größe ≥ 5 🙂\n"
    assert decode(f"\ufeff{text}".encode(encoding), PATH) == text


def test_a_line_in_another_encoding_is_named():
    with pytest.raises(AbmlError, match="line 5001: this is not text in one known encoding"):
        decode("légère\n".encode() * 5000 + "sévère\n".encode("cp1252"), PATH)
