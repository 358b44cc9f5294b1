"""The public interface, name by name. `interface.json` is a floor: the code may offer more, and never less."""

import re
from hashlib import sha256

import pytest
from typer.main import get_command

from adapters.cli.main import app
from bot.planning.flags import FLAGS
from tests.harness import ROOT
from tests.interface import PINNED, merged, names, offered, read
from tests.releases import RELEASES

# So that replacing a name in every file at once cannot pass for keeping it. Each release adds a line.
RELEASED_DIGESTS = {"release-0.1.0": "ac74bff66a9026be"}


def test_every_pinned_name_is_still_offered():
    assert names(read(PINNED)) - names(offered()) == set()


def test_every_released_name_is_still_pinned():
    released = {str(release): names(release.read("interface.json")) for release in RELEASES}
    digests = {
        key: sha256("\n".join(sorted(each)).encode()).hexdigest()[:16] for key, each in released.items()
    }

    assert digests == RELEASED_DIGESTS
    assert set().union(*released.values()) - names(read(PINNED)) == set()


def test_pinning_todays_names_removes_none():
    pinned = {"chat": ["ask", "gone"], "flags": {"format": ["debate"], "gone": []}}
    today = {"chat": ["new", "ask"], "flags": {"format": ["duel"], "new": []}}
    grown = merged(pinned, today)

    assert grown == {
        "chat": ["ask", "gone", "new"],
        "flags": {"format": ["debate", "duel"], "gone": [], "new": []},
    }
    assert names(grown) - names(today) == {"chat gone", "flags format debate", "flags gone"}


def test_the_docs_name_every_command_and_flag():
    compatibility, formats = (
        (ROOT / f"docs/{page}.md").read_text(encoding="utf-8") for page in ("compatibility", "formats")
    )

    assert [name for name in get_command(app).commands if f"`{name}`" not in compatibility] == []
    assert [name for name in FLAGS if f"`--{name}" not in formats] == []


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
