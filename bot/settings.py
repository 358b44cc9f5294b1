"""The settings of `roundtable.toml`. The command line reads them once, and passes them to the bot."""

import re
import tomllib
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)
from pydantic_core import PydanticCustomError

from bot.engine.formats import FORMAT_NAMES
from bot.ports.models import Effort
from bot.ports.setup import ServedWorkspaces

MEGABYTE = 1_000_000

Dollars = Annotated[Decimal, Field(ge=0, le=1_000_000_000)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
Words = Annotated[str, Field(min_length=1)]


def _a_format(name: str) -> str:
    if name not in FORMAT_NAMES:
        raise PydanticCustomError("format", "It is one of: {names}", {"names": ", ".join(FORMAT_NAMES)})
    return name


class Group(BaseModel):
    # Discord's ids are digits, which people write without quotes.
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Defaults(Group):
    format: Annotated[str, AfterValidator(_a_format)] = "debate"
    model: str = ""
    chair: str = ""
    scholar: str = ""
    engineer: str = ""
    muse: str = ""
    effort: Effort = "low"


class Limits(Group):
    question_characters: PositiveInt = 4000
    thread_messages: PositiveInt = 1000
    channel_messages: NonNegativeInt = 20
    channel_hours: PositiveFloat = 6
    files: PositiveInt = 20
    file_mb: PositiveFloat = 20
    file_pages: PositiveInt = 300
    convert_seconds: PositiveFloat = 20
    convert_mb: PositiveInt = 1024
    pictures: NonNegativeInt = 20
    pack_tokens: PositiveInt = 60_000
    card_minutes: PositiveFloat = 15
    tables_at_once: PositiveInt = 20
    evidence_days: PositiveFloat = 90

    @property
    def file_bytes(self) -> int:
        return int(self.file_mb * MEGABYTE)


class Caps(Group):
    session: Dollars = Decimal(5)
    person_day: Dollars = Decimal(20)
    workspace_month: Dollars = Decimal(200)
    cards_per_hour: PositiveInt = 20
    auto_confirm: Dollars | None = None


class Access(Group):
    """Who may use the bot, and where.

    People, channels and roles go by their ids. An empty allow list allows all.
    """

    allow_channels: frozenset[str] = frozenset()
    deny_channels: frozenset[str] = frozenset()
    allow_people: frozenset[str] = frozenset()
    deny_people: frozenset[str] = frozenset()
    allow_roles: frozenset[str] = frozenset()
    deny_roles: frozenset[str] = frozenset()
    approvers: frozenset[str] = frozenset()
    admins: frozenset[str] = frozenset()
    outsiders: bool = False
    privacy_url: Annotated[str, Field(pattern=r"^(https?://\S+)?$")] = ""
    web_search: bool = False
    providers: dict[str, frozenset[str]] = Field(default_factory=dict)


_SITE = re.compile(r"(?:(?P<scheme>https?)://)?(?P<host>[\w-]+(?:\.[\w-]+)*)\.?(?::(?P<port>\d{1,5}))?/?")


def _a_site(text: str) -> str:
    """One spelling for each site: in lower case, with its scheme, and without that scheme's usual port."""
    if not text.isascii():
        raise PydanticCustomError("site", "Write a host with letters beyond a to z in its xn-- form")
    site = _SITE.fullmatch(text.lower())
    if not site or int(site["port"] or 0) > 65535:
        raise PydanticCustomError(
            "site", 'Write a host with no path or *, such as "wiki.example.com" or "http://wiki:8080"'
        )
    scheme = site["scheme"] or "https"
    usual = 443 if scheme == "https" else 80
    port = int(site["port"] or usual)
    return f"{scheme}://{site['host']}" + ("" if port == usual else f":{port}")


def _a_site_with_a_path(text: str) -> str:
    if not text:
        return ""
    if not (url := re.fullmatch(r"(https?://[^/]+)((?:/[\w.-]+)*)/?", text)):
        raise PydanticCustomError("url", 'Write a whole address, such as "https://git.example.com/api/v3"')
    return _a_site(url[1]) + url[2]


def _a_repository(text: str) -> str:
    if not re.fullmatch(r"[\w-]+/(\*|(?!\.\.?$)[\w.-]+)", text, re.ASCII):
        raise PydanticCustomError("repository", 'Write "owner/name", or "owner/*" for all of an owner\'s')
    return text.lower()


def _a_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z0-9_]+", name):
        raise PydanticCustomError("variable", "Write a variable's name, in capitals. Its value goes in .env")
    return name


Site = Annotated[str, AfterValidator(_a_site)]
GITHUB_TOKEN = "ROUNDTABLE_GITHUB_TOKEN"


class AllowedLinks(Group):
    repositories: frozenset[Annotated[str, AfterValidator(_a_repository)]] = frozenset()
    hosts: frozenset[Site] = frozenset()


class LinkSettings(AllowedLinks):
    """Which links may be read.

    The top-level lists apply in every channel, and an entry in `channels` adds to them. Empty lists allow
    nothing.
    """

    channels: dict[str, AllowedLinks] = Field(default_factory=dict)
    headers_env: dict[Site, dict[HeaderName, Annotated[str, AfterValidator(_a_variable)]]] = Field(
        default_factory=dict
    )
    github_url: Site = "https://github.com"
    github_api_url: Annotated[str, AfterValidator(_a_site_with_a_path)] = ""

    def allowed(self, channels: Iterable[str]) -> AllowedLinks:
        """What is allowed everywhere, with what is allowed in any of these channels."""
        lists = [self, *(self.channels[each] for each in channels if each in self.channels)]
        return AllowedLinks.model_construct(
            repositories=frozenset(name for each in lists for name in each.repositories),
            hosts=frozenset(site for each in lists for site in each.hosts),
        )

    @property
    def anywhere(self) -> AllowedLinks:
        return self.allowed(self.channels)

    @property
    def secret_variables(self) -> list[str]:
        return [GITHUB_TOKEN, *(name for headers in self.headers_env.values() for name in headers.values())]


# The settings that each cloud needs, with the form of each and an example.
_CLOUD_NEEDS = {
    "bedrock": {"region": (r"[a-z]+(-[a-z]+)+-\d+", "us-east-1")},
    "vertex": {
        "region": (r"global|us|eu|[a-z]+-[a-z]+\d+", "global"),
        "project": (r"[a-z0-9.:-]+", "my-project-id"),
    },
    "foundry": {
        "base_url": (
            r"https?://\S+/anthropic/?",
            "https://NAME.services.ai.azure.com/anthropic",
        )
    },
    "azure": {"base_url": (r"https?://\S+/v1/?", "https://NAME.openai.azure.com/openai/v1")},
}


class ProviderSettings(Group):
    api: Literal["anthropic", "openai", "compatible", "ollama", "local"] = "compatible"
    cloud: Literal["bedrock", "vertex", "foundry", "azure"] | None = None
    base_url: str = ""
    region: str = ""
    project: str = ""
    key_env: str = ""
    headers: dict[HeaderName, Annotated[str, Field(pattern=r"^[ -~]*$")]] = Field(default_factory=dict)
    headers_env: dict[HeaderName, Words] = Field(default_factory=dict)
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    cheap: str = ""
    balanced: str = ""
    premium: str = ""
    others: tuple[str, ...] = ()
    deployments: dict[str, Words] = Field(default_factory=dict)
    prices_from: str = ""
    surcharge: Annotated[Decimal, Field(ge=0, le=1000)] | None = None
    free: bool = False
    context: PositiveInt = 32_000
    calls_at_once: PositiveInt = 32
    turn_seconds: Seconds | None = None
    framing_seconds: Seconds = 20
    cache_markers: bool = False
    web_search: bool = True
    enforces_schema: bool = True
    cap_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    bounded: bool = True
    takes_effort: bool = False
    vision: bool = False
    small: bool = False
    sources: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _is_complete_for_its_cloud(self) -> Self:
        for setting, (pattern, example) in _CLOUD_NEEDS.get(self.cloud or "", {}).items():
            if not re.fullmatch(pattern, getattr(self, setting)):
                raise PydanticCustomError(
                    "cloud", f'On {self.cloud} it needs a line such as {setting} = "{example}"'
                )
        return self

    @property
    def searches(self) -> bool:
        return self.web_search and self.api in ("anthropic", "openai")

    @property
    def marks_cache(self) -> bool:
        """Whether a request says what to cache. The other providers cache when they see fit."""
        return self.cache_markers or self.api in ("anthropic", "openai")

    @property
    def secret_variables(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.key_env, *self.headers_env.values()))))

    def deployed(self, model: str) -> str:
        """The name that the endpoint knows a model by."""
        return self.deployments.get(model, model)


class PriceSettings(Group):
    """Dollars for a million tokens, and for one search. The cache rates default to that of input."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None
    search: Dollars = Decimal("0.01")
    context: PositiveInt | None = None


class SearchSettings(Group):
    """Where the chair looks for facts. `channels` gives, for a channel's id, the other channels to look in."""

    enabled: bool = True
    days: Annotated[float, Field(gt=0, le=36_500)] = 90
    brief: str = ""
    channels: dict[str, Annotated[tuple[str, ...], Field(max_length=10)]] = Field(default_factory=dict)


class Grant(Group):
    """What a coding agent may do. `limit` is the highest ceiling for a table that no person can be asked about."""

    channels: frozenset[Words] = frozenset()
    may_spend: bool = False
    limit: Dollars = Decimal(0)


class AgentSettings(Grant):
    token_env: Annotated[str, AfterValidator(_a_variable)]


class FileSettings(Group):
    defaults: Defaults = Defaults()
    limits: Limits = Limits()
    caps: Caps = Caps()
    access: Access = Access()
    links: LinkSettings = LinkSettings()
    search: SearchSettings = SearchSettings()
    agents: dict[Words, AgentSettings] = Field(default_factory=dict)
    providers: dict[str, ProviderSettings] = Field(default_factory=dict)
    aliases: dict[str, str] = Field(default_factory=dict)
    prices: dict[str, PriceSettings] = Field(default_factory=dict)
    tables: dict[str, Annotated[dict[Words, Words], Field(min_length=3, max_length=5)]] = Field(
        default_factory=dict
    )


class Settings(FileSettings):
    """The file's settings, with those from the environment that the product itself needs."""

    seat_timeout: float | None = None
    workspaces: dict[str, ServedWorkspaces] = Field(default_factory=dict)
    """The served workspaces, by platform. A platform with no entry is served wherever its token reaches."""


@cache
def shipped() -> dict[str, Any]:
    return tomllib.loads(files("bot").joinpath("models.toml").read_text(encoding="utf-8"))


def over_shipped(written: dict[str, Any]) -> FileSettings:
    """The admin's settings laid over the shipped providers, aliases and prices, key by key."""
    under = {section: shipped()[section] for section in ("providers", "aliases", "prices")}
    providers = written.get("providers")
    for name, provider in providers.items() if isinstance(providers, dict) else ():
        # A provider on a cloud starts from that cloud's settings, whatever it is called.
        if isinstance(provider, dict) and (cloud := shipped()["clouds"].get(str(provider.get("cloud")))):
            under["providers"] = under["providers"] | {name: cloud}
        # A proxy or gateway for xAI may offer only chat completions.
        elif name == "xai" and isinstance(provider, dict) and "base_url" in provider:
            under = _merged(under, {"providers": {name: {"api": "compatible"}}})
    return FileSettings.model_validate(_merged(under, written))


def _merged(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _merged(under.get(key), value) for key, value in over.items()}
    return over
