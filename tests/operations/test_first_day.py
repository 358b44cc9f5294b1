"""Clouds, gateways and `doctor --models`, from the settings that a new user writes.

Every address is the stand-in's, and each cloud's source of credentials is replaced, so none is searched for.
"""

import io
import json
import re
import sys
from functools import partial
from types import SimpleNamespace

import azure.identity
import boto3
import google.auth
import pytest
import tomlkit
from aiohttp import web
from anthropic import transform_schema
from azure.core.credentials import AccessToken
from azure.core.exceptions import ClientAuthenticationError
from botocore.credentials import Credentials
from google.auth.exceptions import DefaultCredentialsError

from adapters.cli import configuration, effective
from adapters.cli.doctor import doctor
from adapters.cli.setup import setup
from bot.engine.follow_up import FollowUp
from bot.engine.formats import every_format
from bot.engine.turns import envelope
from tests.harness import QUESTION, configure, roundtable
from tests.standins.models import KEY, Failure
from tests.standins.models_clouds import AWS_ACCESS_KEY, settings

CLOUDS = ["bedrock", "vertex", "foundry", "azure"]
LONG = {"notes.txt": " ".join(f"The restore of shard {n} was never rehearsed." for n in range(400)).encode()}
WRONG = "wrong-secret"
KEYED = {"key_env": "OWN_KEY"}

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture(autouse=True)
def account(monkeypatch):
    """What each cloud's usual sign-in finds. With `token` None, nobody has signed in."""
    account = SimpleNamespace(token=KEY)

    def aws(session):
        return account.token and Credentials(AWS_ACCESS_KEY if account.token == KEY else "OTHER", "dummy")

    class Google:
        valid, token = False, None

        def refresh(self, transport):
            self.valid, self.token = True, account.token

    def google_default(scopes):
        if not account.token:
            raise DefaultCredentialsError("Your default credentials were not found.")
        return Google(), None

    class Entra:
        def get_token(self, *scopes, **_):
            if not account.token:
                raise ClientAuthenticationError("No credential could provide a token.")
            return AccessToken(account.token, 2**32)

    monkeypatch.setattr(boto3.Session, "get_credentials", aws)
    monkeypatch.setattr(google.auth, "default", google_default)
    monkeypatch.setattr(azure.identity, "DefaultAzureCredential", Entra)
    return account


@pytest.fixture
def use(models, monkeypatch):
    """Make a provider called `own` the only one."""

    def use(cloud=None, *, key=KEY, rest="", **more):
        monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
        monkeypatch.setenv("OWN_KEY", key)
        own = (settings(cloud, models.url) if cloud else {}) | more
        configure(rest + tomlkit.dumps({"providers": {"own": own}}))

    return use


@pytest.fixture
def examine(capsys):
    """Run `doctor --models --yes`, and give its report and its failures."""

    async def examine():
        passed = await doctor(configuration.load(), yes=True, call_models=True)
        out, err = capsys.readouterr()
        assert not any(secret in out + err for secret in (KEY, WRONG))
        failures = [line for line in out.splitlines() if line.startswith("FAILED")]
        assert passed == (not failures)
        return out, failures

    return examine


@pytest.mark.parametrize("cloud", CLOUDS)
async def test_a_debate_reaches_a_verdict_with_the_clouds_usual_sign_in(team, use, cloud, monkeypatch):
    for name in ("ANTHROPIC_FOUNDRY_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Team: ambient")
    use(cloud)
    verdict = await team.decide(files=LONG)
    calls = [call for call in team.models.calls if call.usage]
    refused = len(team.models.calls) - len(calls)

    assert ("4 of 4 seats" in verdict.text, verdict.pinned, len(calls)) == (True, True, 10)
    # Google's default policy refuses schemas: to the framing, and to each seat's first turn.
    assert refused in (range(2, 6) if cloud == "vertex" else [0])
    assert [bool(call.body.get("stream")) for call in calls].count(True) == 1
    assert sum(call.usage.cache_read > 0 for call in calls) == 8
    assert not any("ambient" in " ".join(call.headers.values()) for call in calls)


@pytest.mark.parametrize("cloud", CLOUDS)
async def test_a_cloud_takes_a_key_and_then_does_not_sign_in(use, examine, account, cloud):
    account.token = None
    use(cloud, **KEYED)
    report, _ = await examine()

    assert ("caches" in report, report.endswith("0 failures, 0 warnings.\n")) == (True, True)


async def test_bedrocks_usual_variable_is_its_key(use, examine, account, monkeypatch):
    account.token = None
    use("bedrock")
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", KEY)
    assert (await examine())[1] == []


@pytest.mark.parametrize(("cloud", "searches"), [("bedrock", False), ("vertex", True), ("foundry", True)])
async def test_a_cloud_searches_in_its_own_way_or_says_that_it_cannot(team, use, cloud, searches):
    team.models.vertex_allows.add("web_search")
    use(cloud, rest="[access]\nweb_search = true\n")
    card = await team.card(f"{QUESTION} --format=council --quick")
    await team.confirm(card)

    assert ("No web search: own has no search tool" in card.text) != searches
    assert any(call.search and call.usage for call in team.models.calls) == searches


@pytest.mark.parametrize(
    ("cloud", "token", "more", "remedy"),
    [
        ("bedrock", None, {}, "run `aws configure`"),
        ("vertex", None, {}, "run `gcloud auth application-default login`"),
        ("foundry", None, {}, "run `az login`"),
        ("azure", None, {}, "run `az login`"),
        ("bedrock", "expired", {}, "`aws sso login`"),
        ("bedrock", KEY, KEYED | {"key": WRONG}, "check OWN_KEY, and that it is for providers.own.region"),
        ("vertex", KEY, KEYED | {"key": WRONG}, "check OWN_KEY"),
        ("foundry", KEY, KEYED | {"key": WRONG}, "check OWN_KEY, and that it is for providers.own.base_url"),
        ("azure", KEY, KEYED | {"key": WRONG}, "check OWN_KEY, and that it is for providers.own.base_url"),
        ("bedrock", KEY, {"balanced": "eu.anthropic.claude-sonnet-5-5"}, "check providers.own.region"),
        ("bedrock", KEY, {"balanced": "claude-sonnet-5-5"}, "begins like global.anthropic."),
        ("bedrock", KEY, {"balanced": "anthropic.claude-sonnet-5-5"}, "begins like global.anthropic."),
        ("bedrock", KEY, {"premium": "global.anthropic.claude-opus-5-6"}, "model in providers.own.premium."),
        ("vertex", KEY, {"others": ["claude-opus-5-6"]}, "another model in providers.own.others."),
        ("vertex", KEY, {"region": "asia-south1"}, "in asia-south1; check the id and providers.own.region"),
        ("vertex", KEY, {"project": "theirs"}, "check providers.own.project"),
        ("azure", KEY, {"deployments": {"gpt-6.2-sol": "typo"}}, "[providers.own.deployments]"),
        ("foundry", KEY, {"balanced": "my-deployment"}, "[providers.own.deployments]"),
    ],
)
async def test_each_mistake_leads_to_its_fix(use, examine, models, account, cloud, token, more, remedy):
    account.token, models.retains = token, False
    use(cloud, **more)
    _, failures = await examine()

    assert failures
    assert all(remedy in failure for failure in failures)


async def test_a_deployment_has_its_models_price_and_settings(use, examine, models):
    models.deployments["billing-bot"] = "gpt-4.1"
    use("azure", balanced="gpt-4.1", deployments={"gpt-4.1": "billing-bot"})

    assert (await examine())[1] == []
    assert {(call.model, call.effort, call.cache) for call in models.calls} == {("billing-bot", None, False)}


@pytest.mark.parametrize(
    ("cloud", "module", "extra"), [("bedrock", "botocore", "bedrock"), ("azure", "azure.identity", "azure")]
)
async def test_a_missing_extra_is_named(use, examine, monkeypatch, cloud, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    use(cloud)
    [failure] = (await examine())[1]
    assert f'".[{extra}]"' in failure


async def test_a_gateways_secret_header_comes_from_the_environment_and_is_never_shown(
    use, examine, models, capsys
):
    gateway = {"api": "anthropic", "base_url": f"{models.url}/anthropic", "prices_from": "anthropic"}
    use(
        **gateway,
        balanced="claude-sonnet-5-6",
        headers={"X-Team": "billing"},
        headers_env={"x-api-key": "OWN_KEY"},
    )

    assert (await examine())[1] == []
    assert models.calls[0].headers["x-team"] == "billing"
    await effective.show(configuration.load(), False)
    shown = capsys.readouterr().out
    assert ('OWN_KEY = "[secret]"' in shown, KEY in shown) == (True, False)


async def test_the_models_are_tried_with_no_platform_and_their_reasoning_is_shown(examine, models):
    models.reasoning = lambda call: 1234
    report, failures = await examine()

    assert failures == []
    assert "with up to 1,234 reasoning tokens in a cap of 2,000" in report


async def test_the_models_are_tried_with_the_largest_schema_that_a_table_sends(examine, models):
    await examine()
    sent = {json.dumps(call.schema) for call in models.calls}
    real = [
        json.dumps(transform_schema(envelope(*version.shared, FollowUp)))
        for form in every_format()
        for version in (form, form.for_open_questions or form)
    ]

    assert sent == {max(real, key=len)}


async def test_the_operator_is_told_how_a_refused_schema_was_got_round(use, examine, models):
    use("vertex")
    report, failures = await examine()
    assert (failures, "with its schema in the prompt" in report) == ([], True)

    models.vertex_allows.add("structured_outputs")
    too_complex = partial(web.json_response, {"error": {"message": "Schema is too complex."}}, status=400)
    models.gate = lambda call: too_complex() if "anyOf" in call.schema["properties"]["turn"] else None
    report, failures = await examine()
    assert (failures, "caches: It needed a smaller schema" in report) == ([], True)


async def test_the_operator_sees_the_vendors_own_message_masked(examine, models):
    error = {"error": {"type": "permission_error", "message": f"The organization of {KEY}\nis on hold."}}
    refusal = partial(web.json_response, error, status=400, headers={"request-id": "req_1"})
    models.gate = lambda call: refusal() if call.model == "claude-opus-5-6" else None
    [failure] = (await examine())[1]

    assert failure == (
        "FAILED  anthropic/claude-opus-5-6 answers: It had its request rejected by anthropic (HTTP 400). It said: "
        "“The organization of [secret] is on hold.” (permission_error, req_1)"
    )


async def test_the_command_that_a_rejection_suggests_works_as_typed(models):
    models.answer.on("statement", "*", Failure.REJECTED).on("followup", "*", Failure.REJECTED)
    asked = await roundtable("ask", QUESTION, "--quick", "--yes")
    command = re.search(r"`roundtable (doctor[^`]*)`", " ".join(asked.out.split()))[1]
    ran = await roundtable(*command.split(), typed="y\n")

    assert (ran.status, "must have data retention enabled" in ran.out) == (1, True)


async def test_a_model_that_needs_retention_is_named_beforehand_and_its_remedy_works(examine, models):
    models.retains = False
    report, [failure] = await examine()

    assert "ok      anthropic/claude-opus-5-6 keeps prompts: for 30 days" in report
    assert "30 days, or name another model in providers.anthropic.premium and aliases.opus." in failure

    configure('providers.anthropic.premium = "claude-opus-5-5"\naliases.opus = "anthropic/claude-opus-5-5"')
    report, failures = await examine()
    assert (failures, "keeps prompts" in report) == ([], False)


@pytest.mark.parametrize("provider", ["gemini", "moonshot", "minimax"])
@pytest.mark.parametrize("command", ["setup", "doctor"])
async def test_the_operator_is_told_who_may_train_on_prompts(models, monkeypatch, capsys, provider, command):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    configure(f'[providers.{provider}]\nbase_url = "{models.compatible_url}"')
    config = configuration.load()
    await (doctor(config) if command == "doctor" else setup(config, {}, guided=False))

    assert re.findall(r"warning (\w+) may train on prompts", capsys.readouterr().out) == [provider]


async def test_setup_saves_a_value_that_a_broken_provider_has_no_part_in(models, use, monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore", None)
    use("bedrock")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)

    assert await setup(configuration.load(), {"caps.session": "3"}, guided=False)
    assert (configuration.load().settings.caps.session, configuration.load().dotenv["ANTHROPIC_API_KEY"]) == (
        3,
        KEY,
    )


async def test_doctor_passes_for_someone_who_uses_only_the_terminal(models, capsys):
    assert await doctor(configuration.load())
    assert "ok      Settings: for the terminal only" in capsys.readouterr().out
    assert not await doctor(configuration.load(), channel="C0123456789")
    assert "needs a platform" in capsys.readouterr().out


@pytest.mark.parametrize("installed", [True, False])
async def test_with_no_key_doctor_passes_only_if_the_local_model_is_installed(monkeypatch, capsys, installed):
    monkeypatch.setattr("adapters.models.local.is_installed", lambda: installed)

    assert await doctor(configuration.load()) == installed
    assert ("4 seats on local/" if installed else "needs a model") in capsys.readouterr().out


@pytest.mark.parametrize("workspace", ["", "Default", "wrkspc_other"])
async def test_a_missing_or_wrong_workspace_is_one_failure(examine, models, monkeypatch, workspace):
    models.workspace = "wrkspc_ours"
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", workspace)
    [failure] = (await examine())[1]
    assert "set ANTHROPIC_WORKSPACE_ID" in failure


async def test_no_model_is_called_without_a_yes(models, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert not await doctor(configuration.load(), call_models=True)
    assert ("Never more than $" in capsys.readouterr().out, models.calls) == (True, [])
