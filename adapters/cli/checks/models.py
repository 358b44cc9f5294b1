"""Keys and models, from what each provider says of them. Asking costs nothing."""

import asyncio
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from bot.durable.causes import DOCTOR, address_setting, cause_of
from bot.errors import UsageError
from bot.evidence.masking import Masker
from bot.ports.actions import Check
from bot.ports.models import Fault, Listing, Provider, ProviderError
from bot.spending.catalog import Catalog, id_of, provider_of
from bot.text import clip
from storage.rows import now

RETIRING_SOON = timedelta(days=30)
WORKSPACE = "ANTHROPIC_WORKSPACE_ID"
LONGEST_QUOTE = 600  # characters
_REPLACE = "choose another in roundtable.toml, or upgrade Roundtable"


def in_use(catalog: Catalog, chosen: Iterable[str]) -> set[str]:
    """The models that a table sits on unasked: the default, the one that frames for it, and the `chosen`."""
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
    """A fault of a model is only a warning unless it is `needed`, and one of a provider is reported once.

    Without `strict`, what may pass or has not happened yet is a warning too. With a `mask`, a failure
    quotes the provider, so it is only for the operator's terminal.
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


async def _look_up(provider: Provider, model: str, seconds: float) -> Listing | ProviderError | None:
    try:
        return await asyncio.wait_for(provider.look_up(model), seconds)
    except TimeoutError:
        return ProviderError(Fault.UNREACHABLE, "no answer")
    except ProviderError as error:
        return error


def quoted(error: ProviderError | None, mask: Masker) -> str:
    """The provider's own account of an error, on one line, to follow ours."""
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


def _availability(key: str, listing: Listing | None, *, needed: bool, strict: bool) -> Check:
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
