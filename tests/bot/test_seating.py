import pytest

from bot.errors import UsageError
from bot.planning.flags import parse
from bot.planning.planner import seated
from bot.ports.models import Usage
from tests.table import catalog

ALL = ("anthropic", "openai", "gemini", "xai", "moonshot", "minimax", "openrouter")


def plan(flags, *providers, **written):
    return seated(parse(f"Move? {flags}"), catalog(*providers, **written))


def models_of(plan):
    return [seat.model.partition("/")[2] for seat in plan.agenda.seats]


def test_every_shipped_model_and_alias_has_a_price():
    shipped = catalog(*ALL)
    keys = {*shipped.lineup("cheap"), *shipped.settings.aliases.values()}

    assert all(shipped.model(key).price.of(Usage(1000, 1000)) > 0 for key in keys)


@pytest.mark.parametrize(
    "model", ["anthropic/claude-sonnet-5-9", "openai/gpt-6.9-sol", "openrouter/nobody/nothing"]
)
def test_a_model_with_no_known_price_is_never_free(model):
    with pytest.raises(UsageError, match="no known price"):
        plan(f"--all={model}", *ALL)


def test_a_long_call_is_priced_at_its_tier():
    price = catalog().model("anthropic/claude-haiku-5-5").price

    assert [float(price.of(Usage(size))) for size in (100_000, 200_000)] == [0.01, 0.1]


def test_the_strongest_model_flag_wins_and_the_losers_are_named():
    made = plan("--muse=opus --models opus --all=sonnet --preset=premium --budget=low")

    assert models_of(made) == ["claude-haiku-5-5"] * 3
    assert [notice.split()[0] for notice in made.notices] == [
        "--preset=premium",
        "--all=sonnet",
        "--models",
        "--muse",
    ]


def test_a_model_that_is_not_configured_is_left_out_and_never_replaced():
    made = plan("--format=panel --models opus,gemini,sonnet,haiku")

    assert models_of(made) == ["claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"]
    assert "GEMINI_API_KEY" in made.notices[0]


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("--format=panel --models opus,gpt,sonnet", "needs 3 seats and has 2.*OPENAI_API_KEY.*--all=<model>"),
        ("--format=panel --models opus,opus,haiku", "different models"),
        ("--all=gpt", "OPENAI_API_KEY"),
        ("--all=sonet", "Did you mean sonnet"),
        ("--who a,b,c,d,e,f", "--format=assembly"),
        ("--who a,b,chair", "already a seat called “chair”"),
        ("--super skeptic", "already a seat"),
    ],
)
def test_a_table_that_cannot_sit_says_what_is_missing(flags, told):
    with pytest.raises(UsageError, match=told):
        plan(flags)


def test_defaults_come_from_whichever_providers_are_configured():
    assert set(models_of(plan("", "openai"))) == {"gpt-6.2-sol"}
    assert models_of(plan("--format=council", "anthropic", "openai")) == [
        "gpt-6.1-sol",
        "gpt-6.1-sol",
        "claude-sonnet-5-6",
    ]
    assert plan("--format=panel", *ALL).providers == ["anthropic", "openai", "gemini", "xai"]
    assert set(models_of(plan("", *ALL, defaults={"model": "kimi"}))) == {"kimi-k3.1-pro"}


def test_the_chair_takes_the_evidence_to_no_further_provider():
    assert plan("--models gpt,gpt,gpt,gpt", "anthropic", "openai").providers == ["openai"]


def test_a_model_that_cannot_bound_its_bill_is_named():
    assert "grok-4.7 does not cap its reasoning" in plan("--all=grok", "xai").notices[0]


def test_a_role_takes_the_running_formats_brief():
    briefs = [
        plan(f"--who skeptic,x,y --format={name}").agenda.seats[0].brief for name in ("debate", "assembly")
    ]

    assert [brief[:19] for brief in briefs] == ["Start from the expe", "What was misjudged?"]
