"""The examples in the README and the docs run, and the links between pages lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from scripts import api_page

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / f"{name}.md" for name in ("README", "CHANGELOG", "CONTRIBUTING")]
PAGES += sorted((ROOT / "docs").glob("*.md"))


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(examples(page)), encoding="utf-8")
    scratch = os.environ | {"ECPHORA_STORE": str(tmp_path / "default.db")}
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path, env=scratch, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_the_files_that_a_guide_names_exist(page):
    named = re.findall(r"`([a-z_/]+(?:/|\.[a-z]+))`", (ROOT / page).read_text("utf-8"))
    homes = (ROOT, ROOT / "src" / "ecphora")
    named = [path for path in named if "/" in path]
    assert len(named) > 20
    assert [path for path in named if not any((home / path).exists() for home in homes)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []


def test_the_api_reference_is_current():
    assert api_page.PAGE.read_text(encoding="utf-8") == api_page.page()
