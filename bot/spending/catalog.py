"""The models that this installation can seat."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import zip_longest

from bot.engine.order import Tier
from bot.errors import UsageError
from bot.frozen import Frozen
from bot.ports.models import Effort
from bot.settings import ProviderSettings, Settings
from bot.spending.prices import Price, listed, stated

_NEAREST: dict[Tier, tuple[Tier, ...]] = {
    "cheap": ("cheap", "balanced", "premium"),
    "balanced": ("balanced", "premium", "cheap"),
    "premium": ("premium", "balanced", "cheap"),
}


class Model(Frozen):
    """What a session needs to know about a model, frozen with its plan. `key` is `provider/model-id`."""

    key: str
    price: Price
    context: int
    effort: Effort | None = None
    bounded: bool = True
    small: bool = False

    @property
    def provider(self) -> str:
        return provider_of(self.key)

    @property
    def id(self) -> str:
        return id_of(self.key)


def provider_of(key: str) -> str:
    return key.partition("/")[0]


def id_of(key: str) -> str:
    return key.partition("/")[2]


@dataclass(frozen=True)
class Catalog:
    """`available` are the providers that are configured, most preferred first."""

    settings: Settings
    available: tuple[str, ...]

    def only(self, providers: Collection[str]) -> "Catalog":
        return replace(self, available=tuple(name for name in self.available if name in providers))

    def key(self, name: str) -> str:
        """The `provider/model-id` for an alias, a provider's name, a well-known id or a key."""
        providers = self.settings.providers
        known = {id_of(key): key for provider in reversed(providers) for key in self._models_of(provider)}
        known |= {provider: self.at_tier("balanced", provider) for provider in providers}
        known = {short: key for short, key in known.items() if "/" not in short} | self.settings.aliases
        folded = {short.casefold(): key for short, key in known.items()}
        named = folded.get(name.casefold(), name)
        provider, _, model = self.settings.aliases.get(named, named).partition("/")
        if provider.casefold() in providers and (model or provider.casefold() not in self.available):
            return f"{provider.casefold()}/{model}"
        nearest = get_close_matches(name.casefold(), folded, 1)
        hint = (
            f"Did you mean {nearest[0]}?"
            if nearest
            else "Give an alias, such as sonnet, or provider/model-id."
        )
        raise UsageError(f"“{name}” is not a model that I know. {hint}")

    def has(self, key: str) -> bool:
        return provider_of(key) in self.available

    def provider(self, key: str) -> ProviderSettings:
        """The settings of a model's provider, or of a provider by its name."""
        return self.settings.providers[provider_of(key)]

    def switch(self, key: str) -> str:
        """The setting that turns a model's provider on."""
        return self.provider(key).key_env or f"[providers.{provider_of(key)}] in roundtable.toml"

    def model(self, key: str) -> Model:
        provider = self.provider(key)
        if override := self.settings.prices.get(key):
            price, context = stated(override), override.context
        elif provider.free:
            price, context = Price(), None
        elif found := provider.prices_from and listed(provider.prices_from, id_of(key)):
            price, context = found
        else:
            raise UsageError(
                f"{key} has no known price, so its bill could not be capped. "
                f'Check the id, or add [prices."{key}"] to roundtable.toml.'
            )
        return Model(
            key=key,
            price=price,
            context=context or provider.context,
            effort=self.settings.defaults.effort if provider.takes_effort else None,
            bounded=provider.bounded,
            small=provider.small,
        )

    def default(self) -> str:
        chosen = self.settings.defaults.model
        if chosen and self.has(self.key(chosen)):
            return self.key(chosen)
        if chosen or not (lineup := self.lineup("balanced")):
            raise UsageError(
                f"The default model, {chosen}, is not available here. Name another with --all=<model>."
                if chosen
                else "No model is available here. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, and restart."
            )
        return lineup[0]

    def at_tier(self, tier: Tier, provider: str) -> str:
        return next(iter(self._models_of(provider, tier)), f"{provider}/")

    def vendors(self) -> list[str]:
        """The providers to draw on unasked. A small model is seated only by name, or when it is all there is."""
        usable = [name for name in self.available if self._models_of(name)]
        return [name for name in usable if not self.settings.providers[name].small] or usable

    def lineup(self, tier: Tier) -> list[str]:
        """Different models: one from each vendor at the tier, and then their others, the nearest first."""
        rows = zip_longest(*(self._models_of(provider, tier) for provider in self.vendors()))
        return [key for row in rows for key in row if key]

    def _models_of(self, name: str, tier: Tier = "balanced") -> list[str]:
        provider = self.settings.providers[name]
        near, next_best, far = (getattr(provider, each) for each in _NEAREST[tier])
        # When cheap models are wanted, the provider's older models come before its most expensive one.
        ids = (
            [near, next_best, *provider.others, far]
            if tier == "cheap"
            else [near, next_best, far, *provider.others]
        )
        return [f"{name}/{model}" for model in dict.fromkeys(ids) if model]
