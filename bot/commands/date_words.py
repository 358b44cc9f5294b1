"""Every moment that a typed date can mean.

The time zone, the time of day and the weekday are taken out, and what is left must be a day in a known form.
So a word or number that has no place makes the date unreadable: it is never skipped, or taken for a year.
"""

import re
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from itertools import permutations

from bot.commands.date_languages import in_english
from bot.times import MORNING, zones_called

EARLIEST_PLAIN_HOUR = 8  # "At 8" is in the morning, but "at 7" may be in the evening.
_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
# For each part of the day: the hour that it means by itself, and the hours that it covers.
_PARTS_OF_DAY = {
    "morning": (MORNING.hour, range(12)),
    "afternoon": (14, range(12, 19)),
    "evening": (18, range(16, 24)),
    "night": (20, range(18, 24)),
}
_SAME_AS = {
    **{word: str(number) for number, word in enumerate(_NUMBERS.split(), 1)},
    r"(?:(?<=at )12 )?(?:noon|midday)": "12pm",
    r"tonight": "today night",
    r"this(?= (?:morning|afternoon|evening))": "today",
    r"(?:the )?day after tomorrow": "2 days",
    r"half an hour": "30 minutes",
    r"an?(?= )": "1",
}

# A minus after a time begins an offset only in the forms of ISO 8601, since "9:00-10:00" is none.
_OFFSET = re.compile(
    r"(?:\b(?:utc|gmt) ?|(?<=:\d\d) ?(?=\+|-\d{4})|(?<=t\d\d:\d\d)|(?<=:\d\d:\d\d))"
    r"([+-])(\d\d?)(?::?([0-5]\d))?\b"
)
_ZONE_NAME = re.compile(r"\b[a-z]+/[a-z_/-]+\b|\b[a-z]{2,4}\b|(?<=\d)z\b")
# A number is a time of day if it has "at" or a "T" before it, a colon in it, or "pm" or the like after it.
_CLOCK = re.compile(
    r"(?:\bat |(?<=\d)t|(?<!\S)(?=\d\d?:|[\d.]{1,5} ?(?:[ap]m|o.?clock)))"
    r"(?P<hour>\d\d??)(?:[:.h]?(?P<minute>\d\d)(?::\d\d)?|h)?(?: ?o.?clock)?(?: ?(?P<half>[ap])m)?(?!\S)"
)
_MIDNIGHT = re.compile(r"\bmidnight\b")
_PART_OF_DAY = re.compile(rf"\b(?:in the )?({'|'.join(_PARTS_OF_DAY)})\b")
_WEEKDAY = re.compile(rf"\b(?:(this|next|coming) )?({_WEEKDAYS.replace(' ', '|')})\b")
_FILLER = re.compile(r"\b(?:on|at|by|the|of|and)\b")
_LAST_NUMBER = re.compile(r"(?<!\S)(?P<hour>\d\d?)(?:[.h](?P<minute>\d\d)|h)?(?P<half>)$")

_NTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SPACED_YEAR = rf"(?: (?:['’]|(?=\d{{4}})){_YEAR})?"  # Two digits after a space are an hour.
# Every form that matches gives a possible date. A date with dots has the day first.
_DATES = [
    re.compile(form)
    for form in (
        rf"{_NTH}[ /-]?{_MONTH}{_SPACED_YEAR}",
        rf"{_MONTH}[ /-]?{_NTH}{_SPACED_YEAR}",
        rf"{_NTH}[/-]{_MONTH}[/-]{_YEAR}",
        rf"{_MONTH}[/-]{_NTH}[/-]{_YEAR}",
        rf"(?P<year>\d{{4}})[ /-]{_MONTH}[ /-]{_NTH}",
        r"(?P<day>\d\d?)(?:st|nd|rd|th)",
        r"(?P<year>\d{4})\.?[ ./-](?P<month>\d\d?)\.?[ ./-](?P<day>\d\d?)\.?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d\d)-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\.(?:(?: (?=\d{{4}}))?{_YEAR})?",
        *(
            form
            for first, second in permutations([r"(?P<day>\d\d?)", r"(?P<month>\d\d?)"])
            for form in (
                rf"{first}/{second}{_SPACED_YEAR}",
                rf"{first}[/-]{second}[/-]{_YEAR}",
                rf"{first} {second} (?P<year>\d{{4}})",
            )
        ),
    )
]

# Each unit of a length of time, in months, days and minutes.
_UNITS = {
    "years?|yrs?|y": (12, 0, 0),
    "quarters?": (3, 0, 0),
    "months?|mos?": (1, 0, 0),
    "fortnights?": (0, 14, 0),
    "weeks?|wks?|w": (0, 7, 0),
    "days?|d": (0, 1, 0),
    "hours?|hrs?|h": (0, 0, 60),
    "minutes?|mins?": (0, 0, 1),
}
_AMOUNT = rf"(\d{{1,6}}(?:\.\d\d?(?= ?h))?) ?({'|'.join(_UNITS)})"
_LENGTH = re.compile(rf"(?:in |after |\+)?(?:{_AMOUNT} ?)+(?:from now|from today|later|['’]? ?time)?")
_AS_LENGTH = {"today": "0d", "tomorrow": "1d", "next week": "1w", "next month": "1mo", "next year": "1y"}


def readings(words: str, present: datetime) -> list[datetime]:
    """Return every moment that the words can mean, earliest first, in the zone of `present`.

    Some of the moments may have passed. The list is empty if the words are not a date.
    """
    try:
        found = _moments(_in_plain_form(words), present) or _translated_moments(words, present)
        moments = {each.astimezone(UTC) for each in found}
        return [each.astimezone(present.tzinfo) for each in sorted(moments)]
    except (ValueError, OverflowError):  # There is no such time, or it is outside the years 1 to 9999.
        return []


def _translated_moments(words: str, present: datetime) -> list[datetime]:
    """Read the words in other languages. A zone must come last, since "et" and "est" are also French."""
    rest, _, zone = words.strip().lower().rpartition(" ")
    if _take_zones(zone, present)[1]:
        rest, zone = words, ""
    return [each for text in in_english(rest) for each in _moments(_in_plain_form(f"{text} {zone}"), present)]


def _in_plain_form(words: str) -> str:
    """In lower case and without commas, with one spelling for each number, month and weekday."""
    text = re.sub(r",(?!\d{1,3}\b)|[()]", " ", words.lower()).replace("@", " at ")
    text = re.sub(r"(?<![a-z])([ap])\.m\b\.?", r"\1m", " ".join(text.split()))
    # The last dot of "5.11." is part of the date.
    if not re.search(r"(?<!at )(?<![\d.])\d\d?\. ?\d\d?\.$", text):
        text = text.rstrip(".!")
    for pattern, plain in _SAME_AS.items():
        text = re.sub(rf"\b(?:{pattern})\b", plain, text)
    names = f"{_MONTHS} {_WEEKDAYS}".split()
    return re.sub("[a-z]{3,}", lambda word: next((n for n in names if n.startswith(word[0])), word[0]), text)


def _take(pattern: re.Pattern[str], text: str) -> tuple[re.Match[str] | None, str]:
    """The first match, and the text without it."""
    return pattern.search(text), " ".join(pattern.sub(" ", text, count=1).split())


def _moments(text: str, present: datetime) -> list[datetime]:
    zones, text = _take_zones(text, present)
    clock, text = _take(_CLOCK, text)
    part, text = _take(_PART_OF_DAY, text)
    midnight, text = (None, text) if clock else _take(_MIDNIGHT, text)
    weekday, text = _take(_WEEKDAY, text)
    text = " ".join(_FILLER.sub(" ", text).split())

    months, days, minutes = _length(text) or (0, 0, 0)
    if minutes and not (clock or part or midnight or weekday):
        # Hours are counted in UTC, where the clocks never change.
        start = datetime.combine(_later(present.date(), months, days), present.timetz()).astimezone(UTC)
        return [start + timedelta(minutes=minutes)]

    moments = []
    for zone in zones:
        there = present.astimezone(zone)
        if not (text or weekday):
            if clock or part or midnight:
                moments += _next_times(_times(clock, part, midnight, passed=there.time()), there)
            continue
        for today in {present.date(), there.date()}:  # "Tomorrow" may be the person's own, or that zone's.
            moments += _at(_days(text, weekday, today), _times(clock, part, midnight), zone)
            number, rest = _take(_LAST_NUMBER, text)
            if number and (rest or weekday) and not (clock or midnight):  # As in "31 March 10".
                moments += _at(_days(rest, weekday, today), _times(number, part, None), zone)
    return moments


def _take_zones(text: str, present: datetime) -> tuple[list[tzinfo], str]:
    """The zones that the text can mean, or else the person's own, and the text without the zone."""
    own = present.tzinfo or UTC
    offset, rest = _take(_OFFSET, text)
    if offset:
        sign, hours, minutes = offset.groups("0")
        return [timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))], rest
    for name in _ZONE_NAME.finditer(text):
        if zones := zones_called(name[0], own, present.year):
            return zones, f"{text[: name.start()].strip()} {text[name.end() :].strip()}".strip()
    return [own], text


def _times(
    clock: re.Match[str] | None,
    part: re.Match[str] | None,
    midnight: re.Match[str] | None,
    passed: time = time.min,
) -> list[timedelta]:
    """The times that may be meant, from the start of the day. `passed` is the time now, if no day was given."""
    if midnight:
        return [timedelta(), _DAY]
    usual, allowed = _PARTS_OF_DAY[part[1]] if part else (MORNING.hour, range(24))
    if not clock:
        return [timedelta(hours=usual)]
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    hours = [hour]
    if hour > 23 or minute > 59:
        hours = []
    elif clock["half"]:
        hours = [hour % 12 + 12 * (clock["half"] == "p")] if hour <= 12 or clock["half"] == "p" else []
    # A leading "T", as in ISO 8601, or a leading zero means a 24-hour clock.
    elif hour < 12 and not clock[0].startswith("t") and not clock["hour"].startswith("0"):
        in_doubt = hour < EARLIEST_PLAIN_HOUR or time(hour, minute) < passed < time(hour + 12, minute)
        hours = [hour, hour + 12] if part or in_doubt else [hour]
    return [timedelta(hours=each, minutes=minute) for each in hours if each in allowed]


def _at(days: Iterable[date], times: list[timedelta], zone: tzinfo) -> list[datetime]:
    """Combine each day with each time. A time that a change of the clocks skips or repeats gives two moments."""
    local = (datetime.combine(day, time.min, zone) + each for day in days for each in times)
    return [each.replace(fold=fold).astimezone(UTC) for each in local for fold in (0, 1)]


def _next_times(times: list[timedelta], present: datetime) -> list[datetime]:
    """When the clock will next show each time."""
    today, zone, moments = present.date(), present.tzinfo or UTC, []
    for each in times:
        ahead = [moment for moment in _at([today], [each], zone) if moment > present]
        moments += ahead or _at([today + _DAY], [each], zone)
    return moments


def _days(text: str, weekday: re.Match[str] | None, today: date) -> list[date]:
    if not weekday:
        return _dates(text, today)
    which, number = weekday[1], _WEEKDAYS.split().index(weekday[2])
    coming = today + _DAY * ((number - today.weekday() - 1) % 7 + 1)
    # On a Sunday, next week begins tomorrow for some people and in a week for others.
    in_next_week = [day + _DAY * (number - day.weekday()) + _WEEK for day in (today, today + _DAY)]
    if text == "next week":
        return in_next_week
    if text:  # A number beside a weekday, as in "Friday 15", may be the day of the month.
        return [day for day in _dates(text + "th" * text.isdigit(), today) if day.weekday() == number]
    if which == "next":
        return [coming, *in_next_week]
    if today.weekday() == number:
        return [today] if which == "this" else [today, coming]
    return [coming]


def _dates(text: str, today: date) -> list[date]:
    if (length := _length(text)) and not length[2]:
        return [_later(today, *length[:2])]
    matches = filter(None, (form.fullmatch(text) for form in _DATES))
    return [day for match in matches if (day := _date(match.groupdict(), today))]


def _date(fields: dict[str, str], today: date) -> date | None:
    """Build a date from a pattern's groups.

    If the year or the month is missing, return the next day that matches.
    """
    year, month = fields.get("year"), fields.get("month")
    years = [int(year) + 2000 * (len(year) == 2)] if year else range(today.year, today.year + 9)
    months: Iterable[int] = range(1, 13)
    if month:
        months = [int(month) if month.isdigit() else _MONTHS.split().index(month) + 1]
    for each in ((year, month) for year in years for month in months):
        with suppress(ValueError):
            if (day := date(*each, int(fields["day"]))) >= today or year:
                return day
    return None


def _length(text: str) -> tuple[int, int, int] | None:
    """Parse a length of time, such as "in 1 year 2 months", into months, days and minutes."""
    text = _AS_LENGTH.get(text, text)
    if not _LENGTH.fullmatch(text):
        return None
    amounts = [
        [round(float(number) * each) for each in size]
        for number, unit in re.findall(_AMOUNT, text)
        for spellings, size in _UNITS.items()
        if re.fullmatch(spellings, unit)
    ]
    months, days, minutes = map(sum, zip(*amounts, strict=True))
    return months, days, minutes


def _later(day: date, months: int, days: int) -> date:
    """Add months and days to a date. A month after 31 January is the last day of February."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1])) + _DAY * days
