"""The reference page is made from the tools, and must not fall behind them."""

from scripts.tools_page import PAGE, page


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "Run `python -m scripts.tools_page`."
