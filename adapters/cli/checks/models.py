"""Keys and models, from what each provider says of them. Asking costs nothing."""

import asyncio
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from bot.errors import UsageError
from bot.ports.actions import Check
from bot.ports.models import Fault, Listing, Provider, ProviderError
from bot.spending.catalog import Catalog, id_of, provider_of
from storage.rows import now

NOTICE = timedelta(days=30)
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
) -> list[Check]:
    """A fault of a model is only a warning unless it is `needed`, and one of a provider is reported once.

    Without `strict`, what may pass or has not happened yet is a warning too.
    """

    async def one(key: str) -> Check:
        try:
            listing = await asyncio.wait_for(providers[provider_of(key)].look_up(id_of(key)), seconds)
        except TimeoutError:
            return _provider_fault(catalog, key, ProviderError(Fault.UNREACHABLE, "no answer"), strict)
        except ProviderError as error:
            return _provider_fault(catalog, key, error, strict)
        check = _standing(key, listing, strict)
        return replace(check, state="warning") if check.state == "failed" and key not in needed else check

    keys = list(dict.fromkeys(keys))
    return list(dict.fromkeys([*_unpriced(catalog, keys, needed), *await asyncio.gather(*map(one, keys))]))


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
    name = provider_of(key)
    # A restricted key can be barred from the list of models, and still call them.
    if error.fault is Fault.BAD_KEY and error.detail != "HTTP 403":
        setting = catalog.provider(key).key_env or f"a request with no providers.{name}.key_env"
        return Check(
            "failed", name, f"{name} refused {setting}: make a new key in its console, and set that."
        )
    if error.fault is Fault.NO_CREDIT:
        return Check(
            "failed" if strict else "warning", name, f"The {name} account is out of credit: top it up."
        )
    if error.fault in (Fault.UNREACHABLE, Fault.OUTAGE):
        address = (
            f"{name.upper()}_BASE_URL" if name in ("anthropic", "openai") else f"providers.{name}.base_url"
        )
        detail = f"{name} is not answering ({error.detail}): check its status, the network and {address}."
        return Check("failed" if strict else "warning", name, detail)
    detail = (
        f"{name} does not say which models it has ({error.detail}). `roundtable doctor --live` tries them."
    )
    return Check("warning", name, detail)
