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

NOTICE = timedelta(days=30)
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

    errors: dict[Check, ProviderError] = {}

    async def one(key: str) -> Check:
        try:
            listing = await asyncio.wait_for(providers[provider_of(key)].look_up(id_of(key)), seconds)
        except TimeoutError:
            return _provider_fault(catalog, key, ProviderError(Fault.UNREACHABLE, "no answer"), strict)
        except ProviderError as error:
            errors[check := _provider_fault(catalog, key, error, strict)] = error
            return check
        check = _standing(key, listing, strict)
        return replace(check, state="warning") if check.state == "failed" and key not in needed else check

    keys = list(dict.fromkeys(keys))
    checks = dict.fromkeys([*_unpriced(catalog, keys, needed), *await asyncio.gather(*map(one, keys))])
    return [
        replace(check, detail=check.detail + quoted(errors.get(check), mask))
        if mask and check.state == "failed"
        else check
        for check in checks
    ]


def quoted(error: ProviderError | None, mask: Masker) -> str:
    """The provider's own account of an error, on one line, to follow ours."""
    if error is None or not (said := error.rejection).message:
        return ""
    labels = ", ".join(filter(None, (said.type, said.code, said.param, said.request_id)))
    message = clip(" ".join(mask(said.message).split()), LONGEST_QUOTE)
    return f" It said: “{message}”" + (f" ({labels})" if labels else "")


def _unpriced(catalog: Catalog, keys: Iterable[str], needed: Collection[str]) -> Iterable[Check]:
    for key in keys:
        try:
            catalog.model(key)
        except UsageError as error:
            yield Check("failed" if key in needed else "warning", f"The price of {key}", str(error))


def _standing(key: str, listing: Listing | None, strict: bool) -> Check:
    if listing is None:
        return Check(
            "failed", key, f"{provider_of(key)} does not offer {id_of(key)} to this account: {_REPLACE}."
        )
    if listing.retires:
        soon = strict and listing.retires <= now().date() + NOTICE
        return Check("failed" if soon else "warning", key, f"It retires on {listing.retires}: {_REPLACE}.")
    return Check("warning", key, f"It is deprecated: {_REPLACE}.") if listing.deprecated else Check("ok", key)


def _provider_fault(catalog: Catalog, key: str, error: ProviderError, strict: bool) -> Check:
    name, settings = provider_of(key), catalog.provider(key)
    cause = f"A request {cause_of(error, name, settings, id_of(key))}."
    if error.fault is Fault.NO_WORKSPACE:
        return Check("failed", WORKSPACE if name == "anthropic" else name, cause)
    if (
        error.fault is Fault.BAD_KEY
        and settings.secret_variables == [settings.key_env]
        and not settings.cloud
    ):
        return Check(
            "failed", name, f"{name} refused {settings.key_env}: make a new key in its console, and set that."
        )
    if error.fault is Fault.BAD_KEY:
        return Check("failed", name, cause)
    if error.fault is Fault.NO_SIGN_IN:  # The cloud's token service may only be down.
        return Check("failed" if strict else "warning", name, cause)
    if error.fault is Fault.NO_CREDIT:
        return Check(
            "failed" if strict else "warning", name, f"The {name} account is out of credit: top it up."
        )
    if error.fault in (Fault.UNREACHABLE, Fault.OUTAGE):
        address = address_setting(name, settings)
        detail = f"{name} is not answering ({error.detail}): check its status, the network and {address}."
        return Check("failed" if strict else "warning", name, detail)
    # A restricted key can be barred from the list of models, and still call them.
    return Check(
        "warning", name, f"{name} does not say which models it has ({error.detail}). {DOCTOR} tries them."
    )
