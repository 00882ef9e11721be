"""The manual hangs together."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = sorted((ROOT / "docs").glob("*.md"))


def links(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose)
    return {(page.parent / target).resolve() for target in targets}


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in PAGES} - links(ROOT / "README.md") == set()


def test_no_link_is_broken():
    pages = [ROOT / "README.md", *PAGES]
    assert [(page.name, to.name) for page in pages for to in links(page) if not to.exists()] == []
