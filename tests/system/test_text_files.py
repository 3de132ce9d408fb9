"""Bytes into text, however a file was saved."""

import pytest

from rig.system.files import decoded


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", ["say\r\nÉÉN\r\n", "say;says\nÉÉN;ok\n", "say;says\n½ ° ±;ok\n"])
def test_a_text_too_short_to_guess_from_reads_as_it_was_written(text, encoding):
    assert decoded(text.encode(encoding)) == text
