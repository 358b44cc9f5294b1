"""Who sits at the table, and on which model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import get_args

from bot.engine.agenda import Seat
from bot.engine.flag import Flag
from bot.engine.format import Cast, DifferentModels, Roles
from bot.engine.formats import format_named
from bot.engine.order import Order, Tier
from bot.engine.rosters import Role
from bot.engine.table import ROLL_CALL
from bot.errors import UsageError
from bot.settings import Settings
from bot.spending.catalog import Catalog, id_of, provider_of

CHAIR = "Chair"


@dataclass(frozen=True)
class Seating:
    seats: tuple[Seat, ...]
    chair: Seat
    judges: tuple[Seat, ...]
    supervisor: Seat | None
    specialist: str
    searcher: Seat | None
    left_out: dict[str, str]
    notices: tuple[str, ...]


def saved_roster(order: Order, settings: Settings) -> list[Role] | None:
    found = (seats for name, seats in settings.tables.items() if name.casefold() == order.table.casefold())
    return next(([Role(*seat) for seat in seats.items()] for seats in found), None)


def seat(order: Order, catalog: Catalog, composed: Sequence[Role] = ()) -> Seating:
    """Choose the seats and their models for an order.

    `composed` are the roles that framing made up for `--table`.
    """
    order, notices = _without_outranked_flags(order)
    cast = format_named(order.format).cast(order, saved_roster(order, catalog.settings) or composed)
    if isinstance(cast.seats, DifferentModels):
        keys = _different_models(order, catalog, cast.seats)
        roles = [
            Role(name, "") for name in _number_duplicates([id_of(key) or key.rstrip("/") for key in keys])
        ]
    else:
        roles, keys = list(cast.seats.roles), _role_models(order, catalog, cast.seats)
    if len(order.models) > len(roles):
        notices.append(f"--models names more models than the {len(roles)} seats, so the rest are unused.")
    if order.tier == "diverse" and len(catalog.vendors()) < 2:
        notices.append("--preset=diverse has only one vendor to draw on.")

    left_out = {role.name: key for role, key in zip(roles, keys, strict=True) if not catalog.has(key)}
    seats = tuple(
        _seated(role, key, catalog)
        for role, key in zip(roles, keys, strict=True)
        if role.name not in left_out
    )
    _check_quorum(order, seats, left_out, catalog)
    if len(roles) == 2:
        notices.append("Only two models sit, so they can agree or split, but there is no majority to be had.")
    notices += [f"{name} is left out: {_unavailable(key, catalog)}." for name, key in left_out.items()]

    chair = _seated(Role(CHAIR, ""), _chair_model(order, catalog, seats), catalog)
    supervisor = _seated(cast.supervisor, chair.model, catalog) if cast.supervisor else None
    names = [each.name.casefold() for each in (*seats, chair, *filter(None, [supervisor]))]
    if twice := [name for name, count in Counter([*names, ROLL_CALL.casefold()]).items() if count > 1]:
        raise UsageError(f"There is already a seat called “{twice[0]}” at this table. Choose another name.")
    searcher = next((each for each in seats if each.name == cast.searcher), None)
    judges = _judges(order, catalog, seats, cast)
    return Seating(seats, chair, judges, supervisor, cast.specialist, searcher, left_out, tuple(notices))


def models_named(order: Order) -> list[str]:
    """Every model that the order's flags name, as it was typed."""
    judges = format_named(order.format).cast(order, ()).judge_models
    return [name for name in (order.all_model, *order.models, *_by_seat(order).values(), *judges) if name]


def _by_seat(order: Order) -> dict[Flag, str]:
    """The flags that name one seat's model, with their values."""
    given = order.model_extra or {}
    return {
        flag: given[flag.field]
        for flag in format_named(order.format).flags
        if flag.seat and given.get(flag.field)
    }


def _without_outranked_flags(order: Order) -> tuple[Order, list[str]]:
    """Resolve conflicts among the flags that choose models.

    Return the order, and a notice for each ignored flag.
    """
    ranks = [
        {"budget": "--budget"},
        {"tier": f"--preset={order.tier}"},
        {"all_model": f"--all={order.all_model}"},
        {"models": "--models"} | {flag.field: f"--{flag.name}" for flag in _by_seat(order)},
    ]
    given = [rank for each in ranks if (rank := {f: flag for f, flag in each.items() if getattr(order, f)})]
    lost = {field: flag for rank in given[1:] for field, flag in rank.items()}
    notices = [f"{flag} is ignored: {next(iter(given[0].values()))} outranks it." for flag in lost.values()]
    return order.without(*lost), notices


def _tier(order: Order) -> Tier | None:
    tiers: dict[str, Tier] = {tier: tier for tier in get_args(Tier)} | {"diverse": "balanced"}
    return order.budget or tiers.get(order.tier)


def _role_models(order: Order, catalog: Catalog, wanted: Roles) -> list[str]:
    names = [role.name for role in wanted.roles]
    if order.tier == "diverse":
        spread = [catalog.at_tier("balanced", vendor) for vendor in catalog.vendors()] or [catalog.default()]
        return list(islice(cycle(spread), len(names)))
    if _tier(order) or order.all_model:
        return [_one_model(order, catalog)] * len(names)
    chosen = (
        _usual_models(catalog, wanted)
        | dict(zip(names, order.models, strict=False))
        | {flag.seat: model for flag, model in _by_seat(order).items()}
    )
    return [catalog.key(chosen[name]) if chosen.get(name) else catalog.default() for name in names]


def _usual_models(catalog: Catalog, wanted: Roles) -> dict[str, str]:
    """Return each role's default model.

    The format's own choices apply only if all of them are available, and the admin has set no default model.
    """
    defaults, aliases = catalog.settings.defaults, catalog.settings.aliases
    apply = not defaults.model and all(catalog.has(aliases[each]) for each in wanted.usual_models.values())
    return {
        name: getattr(defaults, name.lower(), "") or (alias if apply else "")
        for name, alias in wanted.usual_models.items()
    }


def _different_models(order: Order, catalog: Catalog, wanted: DifferentModels) -> list[str]:
    usual, most = wanted.usual, wanted.most
    if order.all_model:
        return [catalog.key(order.all_model)] * usual
    if order.models:
        keys = [catalog.key(name) for name in order.models[:most]]
        if len(set(keys)) < len(keys):
            raise UsageError(
                f"A {order.format} needs different models. For one in every seat, use --all=<model>."
            )
        return keys
    preferred = [] if _tier(order) else [catalog.default()]
    lineup = list(dict.fromkeys([*preferred, *catalog.lineup(_tier(order) or "balanced")]))
    return lineup[: min(most, max(usual, len(catalog.vendors())))]


def _one_model(order: Order, catalog: Catalog) -> str:
    if order.all_model:
        return catalog.key(order.all_model)
    tier = _tier(order)
    return catalog.at_tier(tier, provider_of(catalog.default())) if tier else catalog.default()


def _chair_model(order: Order, catalog: Catalog, seats: Sequence[Seat]) -> str:
    """Choose the chair's model. Unless the admin named one, it comes from a provider that a seat already uses."""
    if _tier(order) or order.all_model:
        return _one_model(order, catalog)
    defaults = catalog.settings.defaults
    if defaults.chair and not catalog.has(key := catalog.key(defaults.chair)):
        raise UsageError(
            f"The chair cannot sit: {_unavailable(key, catalog)}. Name a model with --all=<model>."
        )
    if defaults.chair:
        return catalog.key(defaults.chair)
    seated = catalog.only([provider_of(each.model) for each in seats])
    usual = [catalog.key(defaults.model)] if defaults.model else seated.lineup("balanced")
    return next(filter(seated.has, usual), seats[0].model)


def _judges(order: Order, catalog: Catalog, seats: Sequence[Seat], cast: Cast) -> tuple[Seat, ...]:
    """Choose the judges.

    Unless they are named, they are the seats' providers' best models, or of the tier asked for.
    """
    keys = [catalog.key(name) for name in cast.judge_models]
    if len(set(keys)) < len(keys):
        raise UsageError("The judges need different models, since they check each other. Name two.")
    if missing := [key for key in keys if not catalog.has(key)]:
        raise UsageError(f"A judge cannot sit: {_unavailable(missing[0], catalog)}. Name another.")
    strongest = catalog.only([provider_of(each.model) for each in seats]).lineup(_tier(order) or "premium")
    keys = keys or list(dict.fromkeys([*strongest, *(each.model for each in seats)]))[: cast.judges]
    return tuple(_seated(Role(f"Judge {number}", ""), key, catalog) for number, key in enumerate(keys, 1))


def _check_quorum(order: Order, seats: Sequence[Seat], left_out: dict[str, str], catalog: Catalog) -> None:
    quorum = format_named(order.format).quorum_of(len(seats) + len(left_out))
    if len(seats) < quorum:
        causes = "".join(f" {_unavailable(key, catalog)};" for key in dict.fromkeys(left_out.values()))
        remedy = (
            "name other models" if order.all_model else "name others with --models, or one with --all=<model>"
        )
        raise UsageError(f"A {order.format} needs {quorum} seats and has {len(seats)}:{causes} {remedy}.")


def _unavailable(key: str, catalog: Catalog) -> str:
    needs = f"it needs {catalog.switch(key)}, and to be allowed in this channel"
    return f"{key.rstrip('/')} is not available here ({needs})"


def _seated(role: Role, key: str, catalog: Catalog) -> Seat:
    return Seat(
        name=role.name, brief=role.brief, methods=role.methods, model=key, small=catalog.model(key).small
    )


def _number_duplicates(names: Sequence[str]) -> list[str]:
    return [
        f"{name} #{names[: at + 1].count(name)}" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
