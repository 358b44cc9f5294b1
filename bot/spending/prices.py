"""What a model charges."""

import re
from datetime import UTC, datetime
from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING

from bot.frozen import Frozen
from bot.ports.models import Usage
from bot.settings import PriceSettings
from bot.spending.traits import plain_id

if TYPE_CHECKING:  # It is imported at the first look-up, since most commands make none.
    from genai_prices.types import ModelPrice, TieredPrices

MILLION = 1_000_000
CENT = Decimal("0.01")


class Rates(Frozen):
    """Dollars for a million tokens, in a call with more than `above` tokens of input."""

    above: int = -1
    input: Decimal = Decimal(0)
    output: Decimal = Decimal(0)
    cache_read: Decimal = Decimal(0)
    cache_write: Decimal = Decimal(0)


class Price(Frozen):
    tiers: tuple[Rates, ...] = (Rates(),)
    search: Decimal = Decimal(0)

    def of(self, usage: Usage) -> Decimal:
        size = usage.input + usage.cache_read + usage.cache_write
        rates = [tier for tier in self.tiers if size > tier.above][-1]
        fresh = usage.input * rates.input + usage.output * rates.output
        cached = usage.cache_read * rates.cache_read + usage.cache_write * rates.cache_write
        return (fresh + cached) / MILLION + usage.searches * self.search

    def worst(self, input_tokens: int, output_tokens: int, searches: int = 0) -> Decimal:
        """The most that a call can cost: all its input at the dearer rate, and all the output allowed."""
        plain = Usage(input_tokens, output_tokens, searches=searches)
        return max(self.of(plain), self.of(Usage(0, output_tokens, 0, input_tokens, searches)))

    def saved(self, usage: Usage) -> Decimal:
        """What the cache took off a call's price."""
        uncached = Usage(
            usage.input + usage.cache_read + usage.cache_write, usage.output, 0, 0, usage.searches
        )
        return self.of(uncached) - self.of(usage)

    def plus(self, percent: Decimal) -> "Price":
        """With a surcharge on tokens."""
        factor, names = 1 + percent / 100, ("input", "output", "cache_read", "cache_write")
        tiers = (tier.but(**{name: getattr(tier, name) * factor for name in names}) for tier in self.tiers)
        return self.but(tiers=tuple(tiers))

    @property
    def rewards_caching(self) -> bool:
        return self.tiers[0].cache_read < self.tiers[0].input


def stated(price: PriceSettings) -> Price:
    rates = {"cache_read": price.input, "cache_write": price.input} | price.model_dump(exclude_none=True)
    return Price(tiers=(Rates.model_validate(rates),), search=price.search)


def listed_price(vendor: str, model: str) -> tuple[Price, int | None] | None:
    """Today's price and the context window, from genai-prices. None for a model that it doesn't know."""
    from genai_prices.data_snapshot import get_snapshot
    from genai_prices.types import TieredPrices

    try:
        _, found = get_snapshot().find_provider_model(model, None, vendor, None)
    except LookupError:
        return None
    prices = found.get_prices(datetime.now(UTC))
    # It also matches by prefix, and a new model must not pass at an older one's price.
    if not prices.output_mtok or not _same_model(model, found.id):
        return None
    starts = {tier.start for v in vars(prices).values() if isinstance(v, TieredPrices) for tier in v.tiers}
    tiers = tuple(_rates(prices, above) for above in sorted({-1, *starts}))
    return Price(tiers=tiers, search=_rate(prices.web_searches_kcount, -1) / 1000), found.context_window


def _same_model(asked: str, found: str) -> bool:
    """Whether the id is the listed one, or a dated snapshot of it."""
    name = re.escape(plain_id(found).removesuffix("-latest"))
    return bool(re.fullmatch(name + r"(-latest|[-@]20\d{6}|-20\d\d-\d\d-\d\d)?", plain_id(asked)))


def _rates(prices: "ModelPrice", above: int) -> Rates:
    return Rates(
        above=above,
        input=_rate(prices.input_mtok, above),
        output=_rate(prices.output_mtok, above),
        cache_read=_rate(prices.cache_read_mtok or prices.input_mtok, above),
        cache_write=_rate(prices.cache_write_mtok or prices.input_mtok, above),
    )


def _rate(price: "Decimal | TieredPrices | None", above: int) -> Decimal:
    from genai_prices.types import TieredPrices

    if isinstance(price, TieredPrices):
        return [price.base, *(tier.price for tier in price.tiers if tier.start <= above)][-1]
    return price or Decimal(0)


def whole_cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_CEILING)


def dollars(amount: Decimal) -> str:
    """To the cent, or to one significant figure where that would show as nothing."""
    if 0 < amount < CENT:
        return f"${round(amount, -amount.adjusted()).normalize():f}"
    return f"${amount.quantize(CENT, ROUND_HALF_UP):,}"
