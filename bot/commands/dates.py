"""Reading a date that someone typed, in their own time zone. One that could be either of two is asked about."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from bot.errors import UsageError
from bot.times import LONGEST_DATE, MORNING, day_in, zone_named
from storage.rows import now

FURTHEST_YEARS = 100
_DOTTED = re.compile(r"\b(\d\d?)\. ?(0?[1-9]|1[0-2])\.")
_TIME_ALONE = re.compile(r"(at )?\d\d?(:\d\d ?([ap]m)?| ?[ap]m)", re.IGNORECASE)
_HOURS = re.compile(r"\b(hours?|minutes?)\b", re.IGNORECASE)
_SAYS_MIDNIGHT = re.compile(r"\d:\d|midnight|12 ?am", re.IGNORECASE)


def future_moment(words: str, zone: str, command: str) -> datetime:
    """`command` is what comes before the date, in the examples that an error gives."""
    time_alone = bool(_TIME_ALONE.fullmatch(words))  # At the end of a month, dateparser gets its day wrong.
    readings = _readings(
        f"today {words}" if time_alone else words,
        zone,
        f"Try `{command} in 3 months`, or a date like 2027-03-31.",
    )
    if not _SAYS_MIDNIGHT.search(words):  # A day alone means its morning.
        readings = [each.replace(hour=MORNING.hour) if each.time() == time() else each for each in readings]
    if time_alone:
        readings = [each if each > now() else each + timedelta(days=1) for each in readings]
    ahead = [each for each in readings if each > now()]
    if not ahead:
        raise UsageError(
            f"I read that as {readings[-1]:%Y-%m-%d %H:%M %Z}, which has passed. Give a later date."
        )
    return _only(ahead, [f"`{command} {_spelt_out(each)}`" for each in ahead])


def future_day(words: str, zone: str) -> date:
    """It may be today."""
    readings = _readings(words, zone, "Try “in 6 weeks”, or a date like 2027-03-31.")
    today = day_in(zone, now())
    ahead = [each for each in readings if each.date() >= today]
    if not ahead:
        raise UsageError(f"I read that as {readings[-1]:%Y-%m-%d}, which has passed. Give a later date.")
    return _only(ahead, [f"{each.day} {each:%B %Y}" for each in ahead]).date()


def _readings(words: str, zone: str, examples: str) -> list[datetime]:
    """Each moment that the words can mean, the earliest first."""
    # Those who write a date with dots put the day first. With slashes or hyphens, it depends on the country.
    orders = ["DMY"] if _DOTTED.search(words) else ["DMY", "MDY"]
    slashed = _DOTTED.sub(r"\1/\2 ", words)  # Without a year, dateparser would take "5.11." for a time.
    # Hours are counted in UTC, where the clocks never change.
    present = now().astimezone(zone_named("" if _HOURS.search(words) else zone))
    readings = {_read(slashed, order, present) for order in orders if len(words) <= LONGEST_DATE}
    if found := sorted(each.astimezone(zone_named(zone)) for each in readings if each):
        return found
    raise UsageError(f"I could not read that as a date. {examples}")


def _only(ahead: Sequence[datetime], spelt: Sequence[str]) -> datetime:
    if ahead[-1] > now() + timedelta(days=365.25 * FURTHEST_YEARS):
        raise UsageError(
            f"I read that as the year {ahead[-1].year}, which is too far off. "
            f"Give a date in the next {FURTHEST_YEARS} years."
        )
    if len(ahead) > 1:
        raise UsageError(f"That could be either of two dates. Which do you mean: {' or '.join(spelt)}?")
    return ahead[0]


def _read(words: str, order: str, present: datetime) -> datetime | None:
    import dateparser  # It takes longer to import than all the rest of the product.

    settings = {
        "DATE_ORDER": order,
        "RELATIVE_BASE": present,
        "PREFER_DATES_FROM": "future",
        "TIMEZONE": str(present.tzinfo),
        "RETURN_AS_TIMEZONE_AWARE": True,
    }
    try:
        moment: datetime | None = dateparser.parse(words, languages=["en"], settings=settings)
        return moment.astimezone(present.tzinfo) if moment else None
    except OverflowError:  # A time zone can move a date outside the years 1 to 9999.
        return None


def _spelt_out(moment: datetime) -> str:
    clock = f" {moment:%H:%M}" + " UTC" * (moment.tzname() == "UTC")
    return f"{moment.day} {moment:%B %Y}" + (clock if moment.time() != MORNING else "")
