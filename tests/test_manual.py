"""The Markdown's links lead somewhere, and its commands are ones that the program takes."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote

import pytest

from provisa_dagster.cli.main import _COMMANDS, _parse

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("examples/**/README.md")),
]
BLOCK = re.compile(r"^ *```\w*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`[^`\n]*`")
LINK = re.compile(r"\]\((?!https?:|mailto:)([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
COMMAND = re.compile(r"(?:^|[ (]|bin/)provisa-dagster ([^>|&;)\n]*)", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = HEADING.findall(prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in LINK.findall(SPAN.sub("", prose(page))):
        path, _, anchor = unquote(link).partition("#")
        yield link, (page.parent / path).resolve() if path else page, anchor


def commands(page):
    code = "".join(BLOCK.findall(page.read_text(encoding="utf-8")))
    return COMMAND.findall(re.sub(r"#.*", "", code).replace("\\\n", " "))


@each_page
def test_every_link_and_anchor_resolves(page):
    broken = [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_to():
    linked = {target for page in PAGES for _, target, _ in links(page) if target != page}
    assert {*ROOT.glob("docs/**/*.md"), *ROOT.glob("docs/**/*.png")} - linked == set()


def test_every_command_in_a_code_block_parses(capsys):
    lines = [(page.name, line) for page in PAGES for line in commands(page)]
    refused = []
    for page, line in lines:
        try:
            _parse(shlex.split(line))
        except SystemExit:
            refused.append((page, line, capsys.readouterr().err.splitlines()[-1:]))
    assert lines
    assert refused == []


def test_every_command_is_in_the_reference():
    reference = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert set(_COMMANDS) - set(re.findall(r"^\| `(\w+)", reference, re.MULTILINE)) == set()
