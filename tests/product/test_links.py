"""What a question and its thread link to."""

import pytest

from bot.evidence.links import SWITCHED_OFF
from bot.planning.plan import load_plan
from tests.harness import BRIEF, configure, id_of, on_both, roundtable

KEY = "sk-ant-api03-" + "a1B2c3D4" * 6


@pytest.fixture
def github(github, monkeypatch):
    """The stand-in, with the bot pointed at it."""
    for name, value in github.env().items():
        monkeypatch.setenv(name, value)
    return github


def html(text):
    return f"<html><body><p>{text}</p></body></html>"


async def evidence_of(team, card):
    return (await team.report(await team.confirm(card)))["evidence"]


async def test_by_default_nothing_is_fetched_and_the_card_names_each_link(team, site):
    plan, notes = site.page("/plan", html("Five weeks.")), site.page("/notes", html("Six weeks."))
    card = await team.card(f"Should we follow {plan}?", thread=team.thread(f"The notes are at {notes}."))

    assert f"{plan}: reading links is not switched on" in card.text
    assert f"{notes}: reading links is not switched on" in card.text
    assert (site.requests, card.pings) == ([], False)


async def test_a_pull_request_is_read_masked_and_cited_by_its_address(team, github):
    patch = f"@@ -1 +1 @@\n-timeout = 5\n+key = '{KEY}'"
    link = github.pull("acme/billing", 7, "Retry locks", "It retries three times.", {"db.py": patch})
    secret = github.issue("acme/salaries", 1, "Pay bands")
    await team.start(github.toml("acme/billing"))
    card = await team.card(
        f"Should we merge {link}? --quick --quiet", thread=team.thread(f"See {link}/files and {secret}")
    )
    evidence = [item for item in await evidence_of(team, card) if item["url"].startswith(link)]

    assert all(item["source"].startswith("acme/billing#7") for item in evidence)
    text = "".join(item["text"] for item in evidence)
    assert (text.count("It retries three times."), "timeout = 5" in text, KEY in text) == (1, True, False)
    assert (f"{secret}: its repository" in card.text, any("salaries" in path for path in github.paths)) == (
        True,
        False,
    )


async def test_no_redirect_or_link_in_a_page_leads_anywhere_else(team, site, other_site):
    outside, inner = other_site.page("/a", html("Outside.")), site.page("/inner", html("Inner."))
    plan = site.page("/plan", html(f"It takes five weeks. See {inner} and {outside}"))
    moved, login = site.redirect("/moved", outside), site.page("/hr", '<form><input type="password"></form>')
    await team.start(site.toml())
    card = await team.card(
        f"Should we follow {plan}? --quick --quiet", thread=team.thread(f"{moved} {login} {outside}")
    )

    assert sorted(request.path for request in site.requests) == ["/hr", "/moved", "/plan"]
    assert other_site.requests == []
    assert all(f"{link}: " in card.text for link in (moved, login, outside))
    assert any("It takes five weeks." in item["text"] for item in await evidence_of(team, card))


async def test_words_after_a_slash_are_dropped_only_if_no_page_has_them(team, site):
    docs, named = (
        site.page("/docs/", "Five weeks.", "text/plain"),
        site.page("/docs/报价", "$9.", "text/plain"),
    )
    await team.start(site.toml())
    card = await team.card(
        thread=team.thread(f"请看{docs}这是报价 {named} {docs}合同.pdf {site.url}/gone/에서")
    )

    assert f"/docs: it was read in place of {docs}这是报价, which was not found" in card.text
    assert all(f"{end}: it was not found" in card.text for end in ("/docs/合同.pdf", "/gone/에서"))
    asked = [request.path for request in site.requests]
    assert (asked.count("/docs/"), asked.count("/docs/报价")) == (1, 1)


async def test_links_share_the_limit_on_files_and_the_questions_come_first(team, site):
    old, asked = site.page("/old", html("Old.")), site.page("/asked", html("Asked."))
    await team.start(site.toml() + "[limits]\nfiles = 2\n")
    card = await team.card(f"Is {asked} right?", thread=team.thread(old, files={"notes.txt": b"Notes."}))

    assert [request.path for request in site.requests] == ["/asked"]
    assert f"{old}: the limit is 2 files" in card.text


async def test_a_wall_of_links_is_counted(team):
    links = " ".join(f"https://host.example/{n}" for n in range(50))
    report = await team.report(await team.decide(BRIEF, thread=team.thread(links)))

    assert report["skipped"][-1] == {"source": "30 more links", "reason": SWITCHED_OFF}


async def test_a_reconvened_table_reads_a_link_afresh_and_once(team, site):
    await team.start(site.toml())
    verdict = await team.decide(
        f"Should we follow {site.page('/plan', html('Five weeks.'))}? --quick --quiet"
    )
    site.page("/plan", html("Nine weeks."))
    card = await team.next_card(team.workspace.press("Lead", verdict, "Reconvene"))

    assert [item["text"] for item in await evidence_of(team, card) if "weeks" in item["text"]] == [
        "Nine weeks."
    ]


@on_both
async def test_a_thread_in_the_same_channel_is_read_and_one_in_another_is_not(team, database):
    async def link_to(thread, channel):
        _, plan = await database.run(load_plan, id_of(await team.card(channel=channel, thread=thread)))
        return plan.agenda.evidence[0].url

    other = team.workspace.channel("salaries")
    near = await link_to(team.thread("The restore took nine hours."), team.channel)
    far = await link_to(team.thread("The raise is frozen.", other), other)
    card = await team.card(BRIEF, thread=team.thread(f"Compare {near} and {far}"))
    texts = {item["text"]: item["source"] for item in await evidence_of(team, card)}

    assert texts["The restore took nine hours."].startswith(near)
    assert ("The raise is frozen." in texts, f"{far}: it leads to another channel" in card.text) == (
        False,
        True,
    )


async def test_the_terminal_takes_a_link_and_standard_input(models, site):
    link = site.page("/plan", html("Five weeks."))
    refused = await roundtable("ask", BRIEF, "--file", link, "--yes")
    assert (refused.status, "not switched on" in refused.err, site.requests, models.calls) == (
        2,
        True,
        [],
        [],
    )

    configure(site.toml())
    ran = await roundtable("ask", BRIEF, "--file", link, "--file", "-", "--yes", "--json", typed="+ a diff\n")
    assert [(item["source"], item["text"]) for item in ran.json["evidence"]] == [
        (link.removeprefix("http://"), "Five weeks."),
        ("standard input", "+ a diff"),
    ]
    unanswerable = await roundtable("ask", BRIEF, "--file", "-", typed="y\n")
    assert (unanswerable.status, "Add --yes" in unanswerable.err) == (2, True)

    empty = await roundtable("ask", BRIEF, "--file", "-", "--yes")
    assert (empty.status, "Standard input is empty" in empty.err) == (2, True)
