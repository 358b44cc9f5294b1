"""People's own time zones. Everything is stored in UTC."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

LONGEST_DATE = 100  # characters, as typed
MORNING = time(9)
"""When a reminder comes, if only its day was given."""
_SHORT_NAMES = {
    "UTC": "UTC GMT Z",
    "Europe/London": "BST",
    "Europe/Lisbon": "WET WEST",
    "Europe/Berlin": "CET CEST",
    "Europe/Athens": "EET EEST",
    "Europe/Moscow": "MSK",
    "America/New_York": "ET EST EDT",
    "America/Chicago": "CT CST CDT",
    "America/Denver": "MT MST MDT",
    "America/Los_Angeles": "PT PST PDT",
    "America/Sao_Paulo": "BRT",
    "Africa/Johannesburg": "SAST",
    "Asia/Jerusalem": "IST IDT",
    "Asia/Kolkata": "IST",
    "Asia/Shanghai": "CST",
    "Asia/Hong_Kong": "HKT",
    "Asia/Singapore": "SGT",
    "Asia/Seoul": "KST",
    "Asia/Tokyo": "JST",
    "Australia/Sydney": "AEST AEDT",
    "Pacific/Auckland": "NZST NZDT",
}


def zone_named(name: str) -> tzinfo:
    """Return the time zone with this name, or UTC if the name is empty or unknown."""
    try:
        return ZoneInfo(name) if name else UTC
    except (ZoneInfoNotFoundError, ValueError):
        return UTC


def day_in(zone: str, moment: datetime) -> date:
    return moment.astimezone(zone_named(zone)).date()


def morning_of(day: date, zone: str) -> datetime:
    return datetime.combine(day, MORNING, zone_named(zone))


def day_in_words(day: date) -> str:
    """Such as "2 Oct 2026"."""
    return f"{day.day} {day:%b %Y}"


def in_full(moment: datetime, zone: str) -> str:
    """Write a moment out, as in "Monday 1 March 2027 at 09:00 (Europe/Oslo)"."""
    there = moment.astimezone(zone_named(zone))
    name = "UTC" if there.tzinfo is UTC else f"({zone})"
    return f"{there:%A} {there.day} {there:%B %Y at %H:%M} {name}"


def zones_called(name: str, own: tzinfo, year: int) -> list[tzinfo]:
    """All that a typed name such as "CET" or "europe/oslo" can mean to someone whose zone is `own`.

    People write "EST" in summer too, so it means both New York's clocks and five hours behind UTC.
    """
    if "/" in name:
        return [ZoneInfo(each) for each in available_timezones() if each.lower() == name.lower()]
    name = name.upper()

    def offsets(zone: tzinfo) -> list[tzinfo]:
        seasons = (datetime(year, month, 1, tzinfo=zone) for month in (1, 7))
        return [timezone(each.utcoffset() or timedelta()) for each in seasons if each.tzname() == name]

    known = [zone_named(zone) for zone, names in _SHORT_NAMES.items() if name in names.split()]
    return [each for zone in ([own] if offsets(own) else known) for each in (zone, *offsets(zone))]
