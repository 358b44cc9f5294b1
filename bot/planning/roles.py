"""Keeping real people out of the seats: a name that the asker gave is seated only if it is a role's."""

import re
from collections.abc import Mapping, Sequence
from itertools import count

from bot.engine.flag import LONGEST_NAME
from bot.engine.formats import format_named
from bot.engine.order import Order
from bot.engine.rosters import known_roles
from bot.text import clip

# For when no model has judged a name. Capitalised words are taken for a person's name unless they end in one of these.
_ROLE_WORDS = re.compile(
    r"(?i)(?:advis[eo]r|advocate|agent|analyst|architect|auditor|buyer|consultant|counsel|critic|customer|designer"
    r"|developer|director|editor|engineer|expert|hire|lawyer|lead|manager|officer|owner|planner|researcher|reviewer"
    r"|scientist|specialist|team|tester|user|writer)s?"
)


def unknown_names(order: Order) -> list[str]:
    """The names that the asker gave to seats, apart from the roles in our own rosters."""
    known = {role.name.casefold() for role in known_roles()}
    return [
        name for names in _names_by_flag(order).values() for name in names if name.casefold() not in known
    ]


def with_roles_only(order: Order, judged: Mapping[str, str]) -> Order:
    """Return the order with each person's name replaced by a role.

    `judged` maps names to the roles that a model suggested.
    """
    given, notices = _names_by_flag(order), list[str]()
    taken = {name.casefold() for names in given.values() for name in names}
    roles: dict[str, str] = {}
    for name in unknown_names(order):
        role = clip(judged.get(name, ""), LONGEST_NAME)
        if role.casefold() == name.casefold() or not (role or _looks_like_a_person(name)):
            continue
        why = "" if role else ", and that may be a person's name"
        if not role or role.casefold() in taken or name.casefold() in role.casefold():
            role = next(each for n in count(1) if (each := f"Adviser {n}").casefold() not in taken)
        taken.add(role.casefold())
        roles[name] = role
        notices.append(f"{role} sits in place of “{name}”: a seat is a role, never a real person{why}.")

    changed: dict[str, object] = {"notices": (*order.notices, *notices)}
    for field, names in given.items():
        renamed = tuple(roles.get(name, name) for name in names)
        changed[field] = renamed[0] if isinstance(getattr(order, field), str) else renamed
    return Order.model_validate(order.model_dump() | changed)


def _names_by_flag(order: Order) -> dict[str, Sequence[str]]:
    """The names in each flag that names seats, by the flag's field."""
    values = {
        flag.field: getattr(order, flag.field, "")
        for flag in format_named(order.format).flags
        if flag.names_roles
    }
    return {field: [value] if isinstance(value, str) else value for field, value in values.items() if value}


def _looks_like_a_person(name: str) -> bool:
    words = name.split()
    return (
        len(words) > 1
        and words[0].istitle()
        and words[-1][0].isupper()
        and not _ROLE_WORDS.fullmatch(words[-1])
    )
