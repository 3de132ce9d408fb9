import pytest

from scripts.make_reference import PAGES, ROOT, text_of


@pytest.mark.parametrize("page", PAGES)
def test_a_generated_page_is_up_to_date(page):
    written = (ROOT / page).read_text(encoding="utf-8")
    assert written == text_of(page), "Run `python scripts/make_reference.py`."
