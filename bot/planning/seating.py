"""Who sits at the table, and on which model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import cast

from bot.engine.agenda import Seat, prompts_for
from bot.engine.formats import FORMATS
from bot.engine.order import Order, Tier
from bot.engine.rosters import Role, lenses, role_named, roster, templates
from bot.errors import UsageError
from bot.settings import Settings
from bot.spending.catalog import Catalog, id_of, provider_of

CHAIR = "Chair"
# Formats that seat models, not roles: how many by default, and at most.
MODEL_SEATS = {"panel": (3, 4), "tribunal": (5, 5)}
MOST_DEBATERS = 5


@dataclass(frozen=True)
class Seating:
    seats: tuple[Seat, ...]
    chair: Seat
    judges: tuple[Seat, ...]
    supervisor: Seat | None
    specialist: str
    left_out: dict[str, str]
    notices: tuple[str, ...]


def saved_roster(order: Order, settings: Settings) -> list[Role] | None:
    found = (seats for name, seats in settings.tables.items() if name.casefold() == order.table.casefold())
    return next(([Role(*seat) for seat in seats.items()] for seats in found), None)


def seat(order: Order, catalog: Catalog, composed: Sequence[Role] = ()) -> Seating:
    """`composed` are the roles that framing made up for `--table`."""
    order, notices = _strongest_flag(order)
    if order.format in MODEL_SEATS:
        keys = _different_models(order, catalog)
        roles = [Role(name, "") for name in _distinct([id_of(key) or key.rstrip("/") for key in keys])]
    else:
        roles = _roles(order, catalog.settings, composed)
        keys = _role_models(order, catalog, roles)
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
    notices += [f"{name} is left out: {_unavailable(key, catalog)}." for name, key in left_out.items()]

    chair = _seated(Role(CHAIR, ""), _chair_model(order, catalog, seats), catalog)
    overseer = Role(order.supervisor, prompts_for("assembly")["supervisor"])
    supervisor = _seated(overseer, chair.model, catalog) if order.supervisor else None
    judges = _judges(catalog, seats) if order.format == "tribunal" else ()
    names = [each.name.casefold() for each in (*seats, chair, *filter(None, [supervisor]))]
    if twice := [name for name, count in Counter([*names, "roll-call"]).items() if count > 1]:
        raise UsageError(f"There is already a seat called “{twice[0]}” at this table. Choose another name.")
    specialist = roles[-1].name if order.specialist else ""
    return Seating(seats, chair, judges, supervisor, specialist, left_out, tuple(notices))


def _strongest_flag(order: Order) -> tuple[Order, list[str]]:
    """The order with only the model flags that won, and a notice for each that lost."""
    ranks = [
        {"budget": "--budget"},
        {"tier": f"--preset={order.tier}"},
        {"all_model": f"--all={order.all_model}"},
        {"models": "--models", "scholar": "--scholar", "engineer": "--engineer", "muse": "--muse"},
    ]
    given = [rank for each in ranks if (rank := {f: flag for f, flag in each.items() if getattr(order, f)})]
    lost = {field: flag for rank in given[1:] for field, flag in rank.items()}
    notices = [f"{flag} is ignored: {next(iter(given[0].values()))} outranks it." for flag in lost.values()]
    return order.but(**{field: Order.model_fields[field].default for field in lost}), notices


def _tier(order: Order) -> Tier | None:
    return order.budget or cast(Tier | None, "balanced" if order.tier == "diverse" else order.tier or None)


def _roles(order: Order, settings: Settings, composed: Sequence[Role]) -> list[Role]:
    named = [role_named(name, order.format) for name in order.who]
    if order.format == "debate":
        if len(named) > MOST_DEBATERS:
            raise UsageError(f"A debate has 3 to {MOST_DEBATERS} seats. For more, add --format=assembly.")
        roles = named or saved_roster(order, settings) or composed or roster("debate")
        return [Role(role.name, f"{role.brief} {prompts_for('debate')['press']}") for role in roles]
    if order.format == "council":
        extra = templates().get(order.template, {})
        return [
            Role(role.name, f"{role.brief} {extra.get(role.name, '')}".strip()) for role in roster("council")
        ]
    preset = roster(order.roster or "default")
    filled = list(dict.fromkeys([*preset, *lenses()]))
    roles = named or (filled if order.all_lenses else filled[: order.seats or len(preset)])
    roles += [role_named(order.specialist, "assembly")] if order.specialist else []
    return [
        replace(role, brief=f"{role.brief} Draw on {role.methods}, in your own words.")
        if order.dna and role.methods
        else replace(role, methods="")
        for role in roles
    ]


def _role_models(order: Order, catalog: Catalog, roles: Sequence[Role]) -> list[str]:
    if order.tier == "diverse":
        spread = [catalog.at_tier("balanced", vendor) for vendor in catalog.vendors()] or [catalog.default()]
        return list(islice(cycle(spread), len(roles)))
    if _tier(order) or order.all_model:
        return [_one_model(order, catalog)] * len(roles)
    listed = dict(zip((role.name for role in roles), order.models, strict=False))
    if order.format == "council":
        defaults = catalog.settings.defaults
        both = not defaults.model and catalog.has("openai/") and catalog.has("anthropic/")
        for name, usual in (("Scholar", "codex"), ("Engineer", "codex"), ("Muse", "sonnet")):
            configured = getattr(defaults, name.lower()) or (usual if both else "")
            listed[name] = getattr(order, name.lower()) or listed.get(name) or configured
    return [catalog.key(listed[role.name]) if listed.get(role.name) else catalog.default() for role in roles]


def _different_models(order: Order, catalog: Catalog) -> list[str]:
    usual, most = MODEL_SEATS[order.format]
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
    """Unless the admin chose a chair, the evidence goes to no provider for the chair's sake alone."""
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


def _judges(catalog: Catalog, seats: Sequence[Seat]) -> tuple[Seat, ...]:
    seated = catalog.only([provider_of(each.model) for each in seats])
    keys = list(dict.fromkeys([*(each.model for each in seats), *seated.lineup("balanced")]))[:2]
    return tuple(_seated(Role(f"Judge {number}", ""), key, catalog) for number, key in enumerate(keys, 1))


def _check_quorum(order: Order, seats: Sequence[Seat], left_out: dict[str, str], catalog: Catalog) -> None:
    quorum = FORMATS[order.format].quorum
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


def _distinct(names: Sequence[str]) -> list[str]:
    return [
        f"{name} #{names[: at + 1].count(name)}" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
