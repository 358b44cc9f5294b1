"""What a thread holds reaches every seat, and whatever doesn't is named."""

import re
from decimal import Decimal
from importlib import import_module

from tests import samples
from tests.harness import BRIEF, OPENER, QUESTION, QUICK, id_of, on_both, sql
from tests.standins.models import Failure
from tests.standins.server import until
from tests.standins.workspace import YES

SECRET = "ghp_" + "a1B2c3D4" * 5


def shown_to_seats(team):
    return [asked.shared for asked in team.script.asked if asked.kind == "statement"]


@on_both
async def test_every_shape_of_message_reaches_every_seat(team):
    shapes = import_module(f"tests.standins.{team.workspace.name}_shapes").SHAPES
    thread = team.thread()
    for post, _ in shapes.values():
        team.workspace.say("Analyst", channel=team.channel, thread=thread, **post)
    await team.decide(BRIEF, thread=thread)

    assert [
        [name for name, (_, words) in shapes.items() if words not in pack] for pack in shown_to_seats(team)
    ] == [[]] * 4


@on_both
async def test_a_second_table_does_not_take_the_firsts_posts_for_evidence(team):
    thread = team.thread()
    await team.decide(thread=thread)
    await team.decide(BRIEF, thread=thread)

    assert shown_to_seats(team)[0] == shown_to_seats(team)[-1]


async def test_good_files_are_read_and_bad_ones_are_named_while_the_table_goes_on(team):
    await team.start("[limits]\nfile_mb = 0.1\nfiles = 6")
    files = {
        "oldest.txt": b"Over the count.",
        "costs.xlsx": samples.xlsx({"Hosting": [["Item", "Price"], ["Database", 180]]}),
        "NOTES.TXT": "Caf\u00e9 notes, saved on Windows.".encode("utf-16"),
        "plan.docx": samples.docx("# Rollback\n\nKeep the old store for a month."),
        "locked.pdf": samples.pdf(["Secret"], password="pw"),
        "broken.pdf": b"%PDF-1.7 nonsense",
        "empty.txt": b"",
        "huge.log": b"x" * 100_001,
    }
    card = await team.card(BRIEF, thread=team.thread(files=files))

    assert (await team.confirm(card)).pinned
    for words in (
        "oldest.txt: the limit is 6",
        "locked.pdf: it is password",
        "broken.pdf: it",
        "empty.txt: it is empty",
        "0.1 MB",
    ):
        assert words in card.text
    for words in ('"costs.xlsx, sheet Hosting"', "Café notes", '"plan.docx, Rollback"'):
        assert all(words in pack for pack in shown_to_seats(team))


async def test_a_quotation_is_the_sources_sentence_with_a_link_to_it(team):
    arguments = [{"claim": "It recurs.", "quote": "third time ... august", "evidence": "E9"}]
    team.script.on("statement", "*", {"arguments": arguments})
    thread = team.thread()
    verdict = await team.decide(QUICK, thread=thread)
    reply, report = team.replies(verdict)[0], await team.report(verdict)

    assert "It recurs. (see Lead)" in reply.text
    assert report["record"][0]["points"][1]["citation"]["words"] == OPENER
    assert [thread.replace(".", "") in link for link in reply.links] == [True]


async def test_a_picture_is_transcribed_once_after_the_tick(team):
    plain = await team.card(f"{BRIEF} --last=0")
    card = await team.card(
        BRIEF, thread=team.thread(files={"graph.png": samples.png(), "scan.pdf": samples.scanned_pdf()})
    )
    assert "a transcript of graph.png and scan.pdf (p. 1), by claude-sonnet-5-6 for about $0." in card.text
    assert not any(call.picture for call in team.models.calls)
    team.script.on("picture", "*", f"It shows 97 errors and {SECRET}.", Failure.REFUSAL)
    verdict = await team.confirm(card)

    assert (
        sql("SELECT ceiling FROM sessions ORDER BY ceiling DESC")[0]
        > sql("SELECT ceiling FROM sessions WHERE id = :id", id=id_of(plain))[0]
    )
    assert team.script.count("picture") == 2
    assert all(
        'transcript" written_by="a model">It shows 97 errors and [secret].' in p for p in shown_to_seats(team)
    )
    assert re.search("no transcript was made of .*, as the model declined to answer", verdict.text)


async def test_pages_are_chosen_for_the_question_within_its_cap_and_bought_once(team):
    await team.start("[limits]\npictures = 2")
    tables = [[["Item", "Cost"], [name, "410"]] for name in ("Lunch", "Travel", "PostgreSQL")]
    thread = team.thread(files={"costs.pdf": samples.pdf(["The costs follow.", *tables])})
    whole = await team.card(BRIEF, thread=thread)
    [(ceiling,)] = sql("SELECT ceiling FROM sessions")
    cap = Decimal(re.search(r"Never more than \$([\d.]+\d)", whole.text)[1]) - Decimal("0.02")
    capped = await team.card(f"{BRIEF} --max-cost={cap}", thread=thread)

    assert "a transcript of costs.pdf (p. 2, 4)" in whole.text
    assert "costs.pdf: only the text of p. 3 was read, and its layout is unsure" in whole.text
    assert "a transcript of costs.pdf (p. 4)" in capped.text
    assert sql("SELECT ceiling FROM sessions WHERE id = :id", id=id_of(capped))[0][0] < ceiling

    team.script.on("picture", "*", lambda asked: f"| Item | Cost |\n| {asked.prompt.split()[-3]} | 410 |")
    verdict = await team.confirm(whole)
    again = await team.next_card(team.workspace.press("Lead", verdict, "Reconvene"))
    await team.confirm(again)

    assert ("Nothing is new" in again.text, team.script.count("picture")) == (True, 2)
    for pack in (shown_to_seats(team)[0], shown_to_seats(team)[-1]):
        assert re.findall(r'source="costs.pdf, (p. \d[^"]*)', pack) == [
            "p. 1",
            "p. 2, transcript",
            "p. 3 (text only, layout unsure)",
            "p. 4, transcript",
        ]


async def test_with_no_vision_model_a_picture_is_named_as_skipped(team, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("MOONSHOT_API_KEY", team.models.KEY)
    await team.start(f'[providers.moonshot]\nbase_url = "{team.models.compatible_url}"')

    card = await team.card(files={"graph.png": samples.png()})
    assert "graph.png: no transcript was made of it, as no vision model is configured" in card.text


async def test_secrets_reach_no_provider_post_log_or_row(team, capfd):
    thread = team.thread(f"The token is {SECRET}", files={"env.txt": b"postgres://app:hunter22@db/x"})
    card = await team.card(f"Should we rotate {team.models.KEY}?", thread=thread)
    team.script.on("review", "Skeptic", Failure.BAD_KEY)
    await team.confirm(card)
    tokens = [value for name, value in team.workspace.env().items() if name.endswith("TOKEN")]

    rows = [sql(f"SELECT * FROM {table}") for table in ("sessions", "plans", "steps", "calls", "decisions")]
    posts = [post.text for post in team.workspace.posts()]
    everything = repr([rows, posts, [call.body for call in team.models.calls], capfd.readouterr()])
    assert [secret for secret in (SECRET, "hunter22", team.models.KEY, *tokens) if secret in everything] == []
    assert "3 secrets masked" in card.text


async def test_a_long_thread_is_trimmed_and_the_asker_can_see_exactly_what_is_left(team):
    await team.start("[limits]\npack_tokens = 500\nthread_messages = 50")
    thread = team.thread()
    for number in range(60):
        team.workspace.say("Analyst", f"Remark {number} about nothing much.", team.channel, thread)
    card = await team.card(f"{QUICK} --quiet", thread=thread)
    await team.workspace.press("Analyst", card, "View evidence")
    await team.workspace.whisper("Analyst", "Only Lead, who asked, or an approver")
    await team.workspace.press("Lead", card, "View evidence")
    viewed = await team.file()
    await team.confirm(card)

    assert ("up to the limit of 50" in card.text, "fit the limit of 500 tokens" in card.text) == (True, True)
    assert shown_to_seats(team) == [viewed] * 4
    assert (OPENER in viewed, "Remark 59" in viewed) == (True, True)


async def test_an_edited_motion_gets_a_new_card_and_an_earlier_tick_does_not_carry_over(team):
    workspace, old = team.workspace, await team.card(BRIEF)
    await workspace.press("Analyst", old, "Edit motion")
    await workspace.whisper("Analyst", "Only Lead")
    await workspace.press("Lead", old, "Edit motion")
    assert await until(lambda: workspace.forms.get("Lead")) == {"motion": QUESTION, "options": ""}
    new = await team.next_card(
        workspace.submit("Lead", motion="Which store?", options="SQLite, tuned\nPostgreSQL")
    )
    await until(lambda: "new card is below" in old.text)
    await workspace.react("Lead", old, YES)
    await team.start()  # A restart looks at the reactions again.
    await team.private("help")

    assert team.script.count("statement") == 0
    assert "4 to 0 for “SQLite, tuned”" in (await team.confirm(new)).text
    assert all(
        "<question>Which store?</question>" in pack
        and f'which the question overrides">{QUESTION}</item>' in pack
        for pack in shown_to_seats(team)
    )
