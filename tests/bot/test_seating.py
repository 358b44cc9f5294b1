import pytest

from bot.errors import UsageError
from bot.planning.flags import parse
from bot.planning.planner import seated
from bot.planning.roles import with_roles_only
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


def judges(*arguments):
    return [judge.model.partition("/")[2] for judge in plan(*arguments).agenda.judges]


def test_a_tribunals_judges_are_the_strongest_models_unless_they_are_named():
    assert judges("--format=tribunal", "anthropic", "openai") == ["claude-opus-5-6", "gpt-6.3-astra"]
    assert judges("--format=tribunal") == ["claude-opus-5-6", "claude-sonnet-5-6"]
    assert judges("--format=tribunal --budget=low") == ["claude-haiku-5-5", "claude-sonnet-5-6"]
    assert judges("--all=opus --judges haiku,gpt", "anthropic", "openai") == [
        "claude-haiku-5-5",
        "gpt-6.2-sol",
    ]


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("--judges opus,opus", "different models"),
        ("--judges opus,gpt", "OPENAI_API_KEY"),
        ("--judges opus", "takes 2 entries"),
    ],
)
def test_judges_that_cannot_sit_are_refused(flags, told):
    with pytest.raises(UsageError, match=told):
        plan(flags)


def test_a_panel_of_two_says_that_it_is_only_two():
    assert plan("--format=panel --models opus,haiku").notices[0].startswith("Only two models sit")


@pytest.mark.parametrize(
    ("judged", "seats"),
    [
        (
            {"Ada Lovelace": "Mathematician", "Socrates": "Skeptic"},
            ["Mathematician", "Adviser 1", "Tax Specialist"],
        ),
        ({"Ada Lovelace": "Ada Lovelace Fan"}, ["Adviser 1", "Socrates", "Tax Specialist"]),
        ({}, ["Adviser 1", "Socrates", "Tax Specialist"]),
    ],
)
def test_a_person_is_never_seated(judged, seats):
    order = with_roles_only(
        parse('Move? --who "Ada Lovelace,Socrates,Tax Specialist" --super skeptic'), judged
    )
    made = seated(order, catalog())

    assert [seat.name for seat in made.agenda.seats] == seats
    assert made.notices[0].startswith(f"{seats[0]} sits in place of “Ada Lovelace”")
