"""Checks keys and models by asking each provider, which is free, and reports how providers use prompts."""

import asyncio
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from bot.durable.causes import DOCTOR, address_setting, cause_of
from bot.errors import UsageError
from bot.evidence.masking import Masker
from bot.ports.actions import Check
from bot.ports.models import Fault, ModelAvailability, Provider, ProviderError
from bot.settings import shipped
from bot.spending.catalog import Catalog, id_of, provider_of
from bot.spending.traits import traits_of
from bot.text import clip
from storage.rows import now

RETIRING_SOON = timedelta(days=30)
WORKSPACE = "ANTHROPIC_WORKSPACE_ID"
LONGEST_QUOTE = 600  # characters
_REPLACE = "choose another in roundtable.toml, or upgrade Roundtable"

# Matches the refusal of an account without data retention, as Anthropic, Bedrock and Vertex word it.
NEEDS_RETENTION = re.compile(r"must have data retention enabled|data retention mode|requires data sharing")


def in_use(catalog: Catalog, chosen: Iterable[str]) -> set[str]:
    """Return the models used without being named: the default, the cheap one that frames, and the `chosen`."""
    keys = set()
    for name in chosen:
        with suppress(UsageError):
            keys.add(catalog.key(name))
    with suppress(UsageError):
        default = catalog.default()
        cheap = catalog.provider(default).cheap
        keys |= {default, f"{provider_of(default)}/{cheap or id_of(default)}"}
    return set(filter(catalog.has, keys))


async def examine(
    catalog: Catalog,
    providers: Mapping[str, Provider],
    keys: Iterable[str],
    needed: Collection[str],
    *,
    seconds: float,
    strict: bool,
    mask: Masker | None = None,
) -> list[Check]:
    """Look up each model at its provider, and return the checks.

    A problem with a model is only a warning unless the model is `needed`. A problem with a provider is
    reported once. Without `strict`, a temporary or future problem is also only a warning. With a `mask`, a
    failure quotes the provider's own words, so pass one only for output to the operator's terminal.
    """
    keys = list(dict.fromkeys(keys))
    answers = await asyncio.gather(
        *(_look_up(providers[provider_of(key)], id_of(key), seconds) for key in keys)
    )
    # Each quotation has its own request id, so they are added only after repeated checks have been merged.
    quotations = dict.fromkeys(_unpriced(catalog, keys, needed), "")
    for key, answer in zip(keys, answers, strict=True):
        if isinstance(answer, ProviderError):
            check = _provider_fault(catalog, key, answer, strict)
            quotations[check] = quoted(answer, mask) if mask and check.state == "failed" else ""
        else:
            quotations[_availability(key, answer, needed=key in needed, strict=strict)] = ""
    return [replace(check, detail=check.detail + quotation) for check, quotation in quotations.items()]


async def _look_up(
    provider: Provider, model: str, seconds: float
) -> ModelAvailability | ProviderError | None:
    try:
        async with asyncio.timeout(seconds):
            return await provider.look_up(model)
    except TimeoutError:
        return ProviderError(Fault.UNREACHABLE, "no answer")
    except ProviderError as error:
        return error


def quoted(error: ProviderError | None, mask: Masker) -> str:
    """Return the provider's own error message, masked and on one line, to append to ours."""
    if error is None or not (said := error.rejection).message:
        return ""
    labels = ", ".join(filter(None, (said.type, said.code, said.param, said.request_id)))
    message = clip(" ".join(mask(said.message).split()), LONGEST_QUOTE)
    return f" It said: “{message}”" + (f" ({labels})" if labels else "")


def _failed_if(serious: bool, subject: str, detail: str) -> Check:
    return Check("failed" if serious else "warning", subject, detail)


def _unpriced(catalog: Catalog, keys: Iterable[str], needed: Collection[str]) -> Iterable[Check]:
    for key in keys:
        try:
            catalog.model(key)
        except UsageError as error:
            yield _failed_if(key in needed, f"The price of {key}", str(error))


def _availability(key: str, listing: ModelAvailability | None, *, needed: bool, strict: bool) -> Check:
    if listing is None:
        missing = f"{provider_of(key)} does not offer {id_of(key)} to this account"
        return _failed_if(needed, key, f"{missing}: {_REPLACE}.")
    if listing.retires:
        soon = listing.retires <= now().date() + RETIRING_SOON
        return _failed_if(needed and strict and soon, key, f"It retires on {listing.retires}: {_REPLACE}.")
    return Check("warning", key, f"It is deprecated: {_REPLACE}.") if listing.deprecated else Check("ok", key)


def _provider_fault(catalog: Catalog, key: str, error: ProviderError, strict: bool) -> Check:
    name, settings = provider_of(key), catalog.provider(key)
    cause = f"A request {cause_of(error, name, settings, id_of(key))}."
    has_only_a_key = settings.secret_variables == [settings.key_env] and not settings.cloud
    match error.fault:
        case Fault.NO_WORKSPACE:
            return Check("failed", WORKSPACE if name == "anthropic" else name, cause)
        case Fault.BAD_KEY if has_only_a_key:
            detail = f"{name} refused {settings.key_env}: make a new key in its console, and set that."
            return Check("failed", name, detail)
        case Fault.BAD_KEY:
            return Check("failed", name, cause)
        case Fault.NO_SIGN_IN:  # The cloud's token service may only be down.
            return _failed_if(strict, name, cause)
        case Fault.NO_CREDIT:
            return _failed_if(strict, name, f"The {name} account is out of credit: top it up.")
        case Fault.UNREACHABLE | Fault.OUTAGE:
            remedy = f"check its status, the network and {address_setting(name, settings)}"
            return _failed_if(strict, name, f"{name} is not answering ({error.detail}): {remedy}.")
        case _:  # A restricted key can be barred from the list of models, and still call them.
            detail = f"{name} does not say which models it has ({error.detail}). {DOCTOR} tries them."
            return Check("warning", name, detail)


def check_terms(keys: Collection[str]) -> Iterator[Check]:
    """Report which providers may train on prompts, and which models keep them.

    Neither is a failure, because a key does not reveal its account's tier or contract.
    """
    for provider in dict.fromkeys(map(provider_of, keys)):
        if terms := shipped()["training"].get(provider):
            detail = f"{terms} access.providers can keep a channel's messages from it."
            yield Check("warning", f"{provider} may train on prompts", detail)
    for key in keys:
        if traits_of(id_of(key)).needs_retention:
            yield Check(
                "ok", f"{key} keeps prompts", "for 30 days, and refuses most accounts that allow less"
            )


def retention_remedy(catalog: Catalog, key: str, error: ProviderError | None) -> str:
    """A sentence to follow the error, if the model refused an account that does not let prompts be kept."""
    if error is None or not NEEDS_RETENTION.search(error.rejection.message):
        return ""
    settings = " and ".join(catalog.settings_naming(key)) or "roundtable.toml"
    return f" Let the provider keep this account's prompts for 30 days, or name another model in {settings}."
