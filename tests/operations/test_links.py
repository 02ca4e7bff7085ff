"""Every link in the docs leads to a file that exists, and to a heading that it has."""

import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
MANUAL = sorted(CHECKOUT.glob("docs/*.md"))


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links_in(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", [*CHECKOUT.glob("*.md"), *MANUAL], ids=lambda page: page.name)
def test_no_link_is_broken(page):
    assert [link for link in links_in(page) if not leads_somewhere(link, page)] == []


def test_the_readme_links_to_every_page():
    links = links_in(CHECKOUT / "README.md")

    assert [page.name for page in MANUAL if f"docs/{page.name}" not in links] == []
