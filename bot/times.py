"""People's own time zones. Everything is stored in UTC."""

from datetime import UTC, date, datetime, time, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

LONGEST_DATE = 100  # characters, as typed
MORNING = time(9)
"""When a reminder comes, if only its day was given."""


def zone_named(name: str) -> tzinfo:
    """UTC, if the name is empty or unknown."""
    try:
        return ZoneInfo(name) if name else UTC
    except (ZoneInfoNotFoundError, ValueError):
        return UTC


def day_in(zone: str, moment: datetime) -> date:
    return moment.astimezone(zone_named(zone)).date()


def morning_of(day: date, zone: str) -> datetime:
    return datetime.combine(day, MORNING, zone_named(zone))


def in_full(moment: datetime, zone: str) -> str:
    """Such as "Monday 1 March 2027 at 09:00 (Europe/Oslo)"."""
    there = moment.astimezone(zone_named(zone))
    name = "UTC" if there.tzinfo is UTC else f"({zone})"
    return f"{there:%A} {there.day} {there:%B %Y at %H:%M} {name}"
