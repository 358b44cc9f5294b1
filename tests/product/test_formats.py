"""Every format and flag, through the real SDKs."""

import re

import pytest

from bot.engine.formats import FORMAT_NAMES, every_format
from bot.engine.rosters import lenses
from bot.planning.verbs import VERBS
from tests import samples
from tests.harness import QUESTION, ROOT, bill, id_of, on_both, on_discord, stored
from tests.standins.models_wire import STUDY
from tests.standins.script import longest_path

SONNET = "claude-sonnet-5-6"
# `tests/bot/engine/test_documented_lines.py` has the rest. These need a second vendor, or the framing call.
LINES = {
    "Q --template=investment": (
        "council",
        ["Scholar", "Engineer", "Muse"],
        ["gpt-6.1-sol", "gpt-6.1-sol", SONNET],
    ),
    "--dna --preset design Q": (
        "assembly",
        ["User", "Maintainer", "Breaker", "Simplifier", "Integrator"],
        [SONNET] * 5,
    ),
    '--table "security experts" Q': ("debate", ["Attacker", "Operator", "Regulator"], [SONNET] * 3),
}


async def test_each_line_resolves_to_its_table_and_runs_to_its_end(team, both_vendors, subtests):
    for typed, (name, seats, models) in LINES.items():
        with subtests.test(typed):
            verdict = await team.decide(typed.replace("Q", QUESTION) + " --quiet")
            report = await team.report(verdict)
            assert (report["format"], report["status"], report["question"]) == (name, "verdict", QUESTION)
            assert [
                (seat["name"], seat["model"].partition("/")[2], seat["status"]) for seat in report["seats"]
            ] == [(seat, model, "answered") for seat, model in zip(seats, models, strict=True)]


@pytest.mark.parametrize(
    ("team", "vendor"), [("slack", "anthropic"), ("discord", "openai")], indirect=["team"]
)
async def test_each_format_is_pinned_and_searchable_with_one_key(team, vendor, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    for name, value in team.models.env(vendor).items():
        monkeypatch.setenv(name, value)
    longest_path(team.script)
    for name in FORMAT_NAMES:
        verdict = await team.decide(f"{QUESTION} --format={name}")
        found = await team.private("search", f"billing --format={name}")
        assert (verdict.pinned, "⚠️" in verdict.text, re.findall(r"#(\w+) ·", found.text)) == (
            True,
            False,
            [id_of(verdict)],
        )
    assert {call.vendor for call in team.models.calls} == {vendor}


@pytest.mark.parametrize(
    ("flags", "calls"),
    [
        ("--depth", 10),
        ("--format=panel", 9),
        ("--format=council", 9),
        ("--format=tribunal --models opus,sonnet,haiku,gpt,codex", 15),
        ("--super Editor --specialist Actuary", 33),
        ("--all", 83),
    ],
)
async def test_the_ceiling_covers_the_longest_path_at_the_worst_price(team, both_vendors, flags, calls):
    await team.start("[access]\nweb_search = true\n[caps]\nsession = 20")
    team.models.worst_case = True
    longest_path(team.script)
    verdict = await team.decide(
        f"{QUESTION} {flags} --quiet", thread=team.thread("The restore was never rehearsed. " * 300)
    )

    assert (len(team.models.calls), "⚠️" in verdict.text) == (calls, False)
    assert stored(verdict).ceiling / 4 < bill(team.models) == stored(verdict).spent <= stored(verdict).ceiling


@on_both
async def test_a_verdict_of_twenty_keeps_its_dissent_and_its_record_has_every_turn(team):
    note = "Nobody has shown that the restore works, " * 6 + "END."
    team.script.on("vote", "Builder", {"position": "oppose", "dissent_note": note})
    team.script.on("minute", "*", {"consensus": ["Long. " * 240] * 3, "reasons": "Long. " * 240})
    verdict = await team.decide(f"--all {QUESTION} --quiet")
    await team.workspace.press("Analyst", verdict, "Full record")
    record = await team.file("Analyst")

    assert f"Builder: {note}" in verdict.text
    votes = {role.name: "against" if role.name == "Builder" else "for" for role in lenses()}
    assert all(re.search(rf"{seat}(:| \|) {side}", verdict.text) for seat, side in votes.items())
    assert [record.count(words) for words in ("Would change its mind: The flip", ": The challenge of")] == [
        20,
        20,
    ]


async def test_the_scholar_searches_once_after_the_tick_and_every_seat_gets_the_result(team):
    await team.start("[access]\nweb_search = true")
    card = await team.card(f"{QUESTION} --format=council", files={"chart.png": samples.png()})
    assert ("one web search" in card.text, team.script.count("search")) == (True, 0)
    await team.confirm(card)
    await team.decide(f"{QUESTION} --no-web --last=0")

    seats = [asked.shared for asked in team.script.asked if asked.kind == "analysis"]
    assert [bool(re.search(f'{STUDY}" written_by="a model">A study found', shared)) for shared in seats] == [
        True
    ] * 3 + [False] * 3
    assert team.script.count("search") == 1


async def test_the_examples_in_the_help_and_the_docs_run(team):
    documented = re.findall(
        r"^/roundtable (.+)$", (ROOT / "docs/asking.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    helped = [(form.name, example) for form in every_format() for example in form.help.examples]

    for name, example in helped:
        assert example in (await team.private("help", name)).text
    for example in dict.fromkeys([*documented, *(example for _, example in helped)]):
        assert (await team.decide(example)).pinned
    assert len(documented) >= len(FORMAT_NAMES)


@on_both
async def test_help_fits_a_screen_and_config_holds_no_secret(team):
    overview, config = await team.private("", "help"), await team.private("config")
    formats = await team.private("help", "formats")

    assert [word for word in ("<question>", "✅", "verdict", "search") if word not in overview.text] == []
    assert ("--" in overview.text, len(overview.text) < 400) == (False, True)
    assert all(name in formats.text for name in FORMAT_NAMES)
    assert ("anthropic/claude-sonnet-5-6" in config.text, team.models.KEY in config.text) == (True, False)
    assert team.workspace.posts() == []


@on_discord
async def test_discord_offers_the_common_flags_as_options(team):
    card = await team.card(options={"format": "panel", "quick": True, "models": "“opus, sonnet, haiku”"})
    offered = await team.workspace.complete("Lead", "roundtable", "models", "opus,so", team.channel)

    assert "quick panel" in card.text
    assert offered == [("opus,sonnet", "opus,sonnet")]


async def test_help_names_every_command_and_says_what_one_takes(team):
    commands, one = await team.private("help", "commands"), await team.private("help", "search")

    assert [verb.name for verb in VERBS if f"{verb.name} {verb.summary}" not in commands.text] == []
    assert re.search(r"(?s)Everyday.*search .*Advanced.*export .*For operators.*setup ", commands.text)
    assert "--everywhere" in one.text
    assert "answered privately from the log" in (await team.private("help", "why")).text
