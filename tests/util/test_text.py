import pytest

from benchkit import InputError
from benchkit._util.text import decode

TEXT = "id,name\n1,Zoë\n2,Renée\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_the_encodings_that_people_save_in(encoding):
    assert decode(TEXT.encode(encoding), "f") == TEXT


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (TEXT.encode() + b"3,\x81\x8d\n", 4),
        (TEXT.encode() + b"3,Ren\xc3", 4),
        (TEXT.encode("utf-16") + b"\x00\xd8a\x00", 1),
    ],
)
def test_bad_bytes_are_refused(content, line):
    with pytest.raises(InputError, match=f"f:{line}: this is not text, or is damaged"):
        decode(content, "f")
