"""A question about what was decided is answered privately, from what its asker may read."""

import asyncio
from datetime import UTC, datetime

import pytest

from bot.decisions.reading import LogReader
from bot.durable.drafts import cancel_cut_off
from bot.durable.journal import Journal
from bot.evidence.queries import queries_from
from bot.facts.decision_text import is_out_of_date
from bot.facts.sources import DecisionSource
from bot.ports.models import Fault, ProviderError
from bot.session.cut_off import post_typed_text_back
from bot.upkeep.retention import expire_evidence
from bot.views.log_answers import NOTHING
from storage import decisions, sessions
from storage.rows import MadeBy
from tests.bot.offline import BOARD, FINANCE, GENERAL, Offline, claim, everything_stored
from tests.harness import sql

WHY = "Why did we choose Terraform?"
RECORD = (
    "# 3. Use Terraform\n\nClicking in consoles drifts.\n\n## Decision\n\nTerraform manages every account."
)


@pytest.fixture
def bot(database):
    bot = Offline(database)
    bot.script.on("framing", "*", {"stakes": "history", "queries": ["infrastructure tool"]}).picks(
        "Terraform"
    )
    bot.script.on("recall", "*", {"answer": [claim("The modules existed.", "the zyxmodules exist")]})
    return bot


@pytest.fixture
async def name(bot):
    """A decision in #finance, whose own post is out of the way."""
    name = await bot.log("We use Terraform, because the zyxmodules exist", "Analyst", FINANCE)
    bot.chat.posts.clear()
    return name


async def imported(bot, source, **values):
    record = {"made_by": MadeBy.IMPORT, "status": "", "band": "", "recommendation": "", "source": source}
    return await bot.advice("", **record | values)


async def test_the_answer_is_private_quotes_and_links_its_decision_and_is_on_the_ledger(bot, name):
    invented = claim("It was free.", "it costs nothing at all")
    bot.script.on(
        "recall", "*", {"answer": [claim("The modules existed.", "the zyxmodules exist"), invented]}
    )
    answer = await bot.type(WHY)

    assert f"The modules existed. (#{name})\n\nWe use Terraform\n#{name}" in answer.text
    assert "own decision · #finance\n> the zyxmodules exist" in answer.text
    assert (answer.sections[1].lines[0].spans[1].url, "free" in answer.text) == (
        "https://chat.example/0",
        False,
    )
    assert (bot.posts(), sql("SELECT * FROM plans")) == ([], [])
    assert sql(
        "SELECT count(*) FROM calls JOIN sessions s ON s.id = session_id WHERE s.closed AND asker_id = 'Lead'"
    ) == [(3,)]
    assert "From #finance" in (await bot.press(answer, f"Open #{name}")).text


async def test_it_says_by_itself_that_a_decision_failed_and_what_holds_today(bot, name):
    await bot.record(name, "failed", "Analyst", FINANCE)
    second = await bot.log(f"We use Chef --supersedes={name}", "Analyst", FINANCE)
    await bot.log(f"We use Pulumi --supersedes={second}", "Analyst", FINANCE)
    answer = await bot.type(WHY)

    assert (
        f"⚠️ #{name} was superseded by #{second}.\n⚠️ The team says that #{name} did not work." in answer.text
    )
    assert "We use Pulumi" in bot.script.asked[-1].prompt


async def test_an_imported_record_is_quoted_with_its_own_status_even_from_a_ring_of_successors(bot):
    first = await imported(bot, "3.md", team_decision="Use Terraform", body=RECORD, written_status="Pending")
    second = await imported(bot, "4.md", team_decision="Use Chef", body="Chef.", superseded_by=first)
    await bot.database.run(decisions.update_unindexed, first, superseded_by=second)
    bot.script.on("recall", "*", {"answer": [claim("It manages all.", "Terraform manages every account")]})
    answer = await bot.type(WHY)

    assert f"#{first} · undated · the team's own record · Pending" in answer.text
    assert (
        "> ## Decision Terraform manages every account.\n" in answer.text,
        "Pending" in bot.script.asked[-1].prompt,
    ) == (
        True,
        True,
    )


async def test_a_quotation_that_is_too_long_to_show_still_backs_its_claim(bot):
    reasons = " ".join(f"Terraform wins on count number {n} as well as the others." for n in range(14))
    await imported(bot, "3.md", team_decision="Use Terraform", body=reasons)
    bot.script.on("recall", "*", {"answer": [claim("It won on every count.", reasons)]})
    text = (await bot.type(WHY)).text

    assert ("It won on every count." in text, "Terraform wins" in text, bot.script.count("recall")) == (
        True,
        False,
        1,
    )


async def test_advice_is_given_to_the_model_as_advice_with_its_reasons(bot):
    await bot.advice("Terraform?", reasons="Because the zyxmodules exist.")
    answer = await bot.type(WHY)

    assert ("no outcome recorded" in answer.text, "The reasons for the advice" in bot.prompts) == (True, True)


@pytest.mark.parametrize("empty", ["log", "picking", "recall"])
async def test_it_says_plainly_when_the_log_holds_nothing_and_a_table_can_still_sit(bot, name, empty):
    if empty == "log":
        await bot.forget(name, "Analyst", FINANCE)
    bot.script.on(empty, "*", {})
    answer = await bot.type(f"{WHY} --quick")

    assert (NOTHING in answer.text, [each.label for each in answer.buttons]) == (
        True,
        ["Convene a table anyway"],
    )
    assert len(bot.script.asked) == 1 + ["log", "picking", "recall"].index(empty)
    for _ in range(2):
        await bot.press(answer, "Convene a table anyway")
    [card] = bot.posts()
    assert (WHY in card.text, "quick" in card.text) == (True, True)


@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        ("picking", ProviderError(Fault.BAD_KEY)),
        ("picking", {"ids": [99]}),
        ("recall", ProviderError(Fault.BAD_KEY)),
        ("recall", {"answer": [claim("It was free.", "it costs nothing at all")]}),
    ],
)
async def test_if_the_model_fails_or_invents_the_closest_matches_are_listed(bot, name, kind, reply):
    bot.script.on(kind, "*", reply)
    text = (await bot.type(WHY)).text

    assert "These are the closest matches.\n\nWe use Terraform" in text
    assert (NOTHING in text, "free" in text, bot.posts()) == (False, False, [])


async def test_a_failure_is_never_reported_as_an_empty_log(bot, name):
    bot.script.on("picking", "*", ProviderError(Fault.BAD_KEY))
    text = (await bot.type("What settled our provisioning?")).text

    assert ("The model that answers from the log" in text, NOTHING in text) == (True, False)


async def test_the_chair_reads_the_teams_reasons_and_a_records_text_with_its_status(bot, name):
    record = await imported(bot, "3.md", team_decision="Use Terraform", body=RECORD, written_status="Pending")
    source = DecisionSource(bot.services, LogReader(every_scope=True), "")
    found = await source.search(queries_from(["terraform"]))
    logged, recorded = [(await source.read_again(each)).itself for each in (name, record)]

    assert {each.id for each in found.candidates} == {name, record}
    assert logged[0].text == "The team decided: We use Terraform\nIts reasons: the zyxmodules exist"
    assert recorded[0].text == "The title of the team's record: Use Terraform\nIts status: Pending"
    assert "Terraform manages every account." in recorded[-1].text
    assert not await bot.database.run(is_out_of_date, recorded[-1])


async def test_advice_or_a_chosen_format_gets_a_card_and_a_private_question_stays_private(bot, name):
    answer = await bot.type(f"{WHY} --private")
    assert ("The modules existed." in answer.text, bot.posts()) == (True, [])
    assert "Share" not in [each.label for each in answer.buttons]
    await bot.press(answer, "Convene a table anyway")
    await bot.type(f"{WHY} --format=council")
    bot.script.on("framing", "*", {})
    await bot.type("Should we keep Terraform?")

    assert [post.place.channel for post in bot.posts("Seats:")] == ["DLead", "general", "general"]


async def test_what_someone_cannot_read_reaches_no_answer_prompt_or_count_of_theirs(bot, name):
    async def all_that_is_seen():
        bot.script.asked.clear()
        typed = WHY, "search --everywhere terraform", "list mine", "show k3f9", "export k3f9", "again k3f9"
        return [(await bot.type(each, "Analyst")).text for each in typed], bot.prompts

    before = await all_that_is_seen()
    await bot.advice("Terraform for Zyxcorp?", BOARD, name="k3f9")
    await bot.log("We sell our Terraform to Zyxcorp", place=BOARD)
    await bot.log("We keep Terraform from Zyxcorp --private")

    assert await all_that_is_seen() == before
    await bot.type(WHY)
    assert bot.script.asked[-1].prompt.count("<item") > 3


async def test_a_channels_decisions_go_only_to_its_own_providers(bot, name):
    await bot.log("We keep Terraform from Zyxcorp --private")
    bot.configure(access={"providers": {"finance": ["openai"]}})
    answer = await bot.type(WHY)

    assert "zyx" not in bot.prompts.lower()
    assert ("may not be sent to anthropic" in answer.text, f"#{name}" in answer.text) == (True, True)


async def test_the_calls_count_against_the_caps(bot, name):
    async def spend_the_day():
        sql("UPDATE sessions SET spent = 1000000000000, asker_id = 'Lead' WHERE id = :id", id=name)

    bot.while_model_writes["picking"].append(spend_the_day)
    said = await bot.type(WHY)

    assert ("a person a day" in said.text, bot.script.count("recall"), bot.posts()) == (True, 0, [])


async def test_an_answer_is_shared_once_and_only_with_people_who_can_read_all_that_went_into_it(bot, name):
    answer = await bot.type(WHY)
    assert "no longer kept" in (await bot.press(answer, "Share", "Ops")).text
    bot.chat.guests.add("Guest")
    assert "cannot be shared" in (await bot.press(answer, "Share")).text
    bot.chat.guests.clear()
    await bot.advice("Terraform for Zyxcorp?", BOARD)  # The next answer reads this, and does not cite it.
    assert "cannot be shared" in (await bot.press(await bot.type(WHY), "Share")).text
    for _ in range(2):
        await bot.press(answer, "Share")

    [post] = bot.posts()
    assert (post.place, "The modules existed." in post.text, "shared by Lead" in post.text) == (
        GENERAL,
        True,
        True,
    )


@pytest.mark.parametrize("erased", ["the decision", "a note's writer", "the asker"])
async def test_a_shared_answer_is_erased_with_its_words_even_after_it_has_expired(bot, name, erased):
    await bot.record(name, "adopted", "Analyst", FINANCE, owner="Ops")
    await bot.record(name, "adopted", "Ops", FINANCE, note="A note.")
    await bot.press(await bot.type(WHY), "Share")
    sql("UPDATE private_answers SET kept_since = '2020-01-01 00:00:00'")
    await expire_evidence(bot.services)
    assert ("existed" in everything_stored(), len(bot.posts("existed"))) == (False, 1)
    if erased == "the decision":
        await bot.forget(name, "Analyst", FINANCE)
    else:
        await bot.forget_person("Lead" if erased == "the asker" else "Ops")

    assert bot.posts("existed") == []


@pytest.mark.parametrize("kind", ["picking", "recall"])
async def test_a_decision_that_is_erased_meanwhile_is_neither_shown_nor_kept(bot, name, kind):
    bot.while_model_writes[kind].append(lambda: bot.forget(name, "Analyst", FINANCE))

    assert ("zyx" in (await bot.type(WHY)).text, "zyx" in everything_stored()) == (False, False)


async def test_a_question_that_is_cut_off_is_not_posted_back_in_the_open(bot, name):
    bot.while_model_writes["picking"].append(lambda: asyncio.sleep(0, asking.cancel()))
    asking = asyncio.create_task(bot.type(WHY))
    await asyncio.gather(asking, return_exceptions=True)
    await bot.database.run(cancel_cut_off, ["slack"])
    [row] = await bot.database.run(sessions.unclosed, ["slack"])

    assert await post_typed_text_back(bot.services, row, await Journal.open(bot.database, row))
    assert bot.posts() == []


async def test_a_decision_opens_from_anywhere_but_is_changed_only_in_its_channel(bot):
    name = await bot.log("We buy Zyxcorp", place=BOARD)
    shown = await bot.type(f"show {name}", "Ops")

    assert ("We buy Zyxcorp" in shown.text, "From #board" in shown.text, shown.buttons) == (True, True, ())
    assert "belongs to #board" in await bot.record(name, "rejected")
    for typed in (f"again {name}", f"revisit {name} tomorrow"):
        assert "belongs to #board" in (await bot.type(typed)).text
    bot.chat.guests.add("Ops")
    assert "There is no table" in (await bot.type(f"show {name}", "Ops")).text
    assert [post.place for post in bot.posts()] == [BOARD]


async def test_search_finds_reasons_lost_options_and_a_records_text_and_show_gives_a_long_one_whole(bot):
    advice = await bot.advice(reasons="The launch needs three writers.", terms="MySQL")
    await bot.log("We hire")
    form = await bot.press(bot.posts()[0].card, "Correct")
    await bot.submit(form, turned_down="An agency")
    record = await imported(bot, "3.md", team_decision="Use Terraform", body=RECORD + "\n\nMore." * 300)

    for words, name in (("writers", advice), ("mysql", advice), ("agency", form.value), ("drift", record)):
        assert f"#{name}" in (await bot.type(f"search {words}")).text
    assert "imported from 3.md · undated" in (await bot.type(f"show {record}")).text
    assert bot.file.data.decode().count("More.") == 300


async def test_dates_filter_imported_records_in_whatever_order_they_came(bot, monkeypatch):
    monkeypatch.setattr("storage.search.ranking.SHORTLIST", 2)
    names = {}
    for at, year in enumerate((2017, 2021, 2016, 2021, 2021, 2018, 2021, 2021, None)):
        date = (
            {"written_date": f"{year}-06-01", "decided_at": datetime(year, 6, 1, 12, tzinfo=UTC)}
            if year
            else {}
        )
        names[year] = await imported(bot, f"{at}.md", team_decision="Use Terraform", **date)

    for filters, years in (
        ("--until=2017-12-31", {2016, 2017}),
        ("--since=2017-01-01 --until=2019-01-01", {2017, 2018}),
        ("--since=2022-01-01", set()),
    ):
        for words in ("terraform", ""):
            text = (await bot.type(f"search {words} {filters}")).text
            assert {year for year, name in names.items() if f"#{name} " in text} == years
