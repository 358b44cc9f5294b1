"""Reading the numbers in a text as people write them: 69,840, $40k, 1,2 Mio., 12 %, 1 200 € or 3万5000.

"1.200" is 1.2 in English and 1200 in German, and nothing says which language a text is in. So every figure has two
readings: one in which a point marks the decimals, and one in which a comma does.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Literal, NamedTuple

DecimalMark = Literal[".", ","]
DECIMAL_MARKS: tuple[DecimalMark, ...] = (".", ",")

MOST_DIGITS = 30
# How far a round figure such as 80,000 may be from the exact value: by itself, and after a word such as "about".
ROUNDING, HEDGED_ROUNDING = Fraction(1, 100), Fraction(1, 10)

# The power of ten that each word stands for.
SCALES = {
    word: power
    for power, words in {
        3: "k thousand tsd tausend mil mille mila тыс 千 천",
        4: "万 萬 만",
        5: "lakh lakhs",
        6: "m mm mn mio mln million millions millionen millón millones milhão milhões milioni miljoen млн 百万",
        7: "crore crores 千万",
        8: "億 亿 억",
        9: "b bn billion billions mrd md milliard milliards milliarde milliarden miliardi miljard млрд",
        12: "tn trillion 兆",
    }.items()
    for word in words.split()
}
_ALSO_UNITS = ("m", "mm", "b")  # Metres, minutes or bytes, unless they follow an amount of money.
_CURRENCY = r"[$€£¥₹₽₩円元원]|(?:USD|EUR|GBP|JPY|CHF|INR|CAD|AUD|CNY)(?![A-Za-z])"
_SPACES = " \u00a0\u202f\u2009"
_FIGURE = re.compile(
    rf"""
    (?: (?P<before>{_CURRENCY}) [{_SPACES}]? | (?<![A-Za-z_\#\d])(?<!\d[.,]) | (?<=\dx) )
    (?P<digits>
        [1-9]\d{{0,2}} (?:[{_SPACES}'’]\d{{3}}){{1,9}} (?:[.,]\d++)? (?!\d|[.,]\d)
        | \d++ (?:[.,٫٬]\d++)*+
        | (?<![\w.]) \.\d++
    )
    (?: [eE](?P<exponent>[-+]?\d\d?)\b )?
    (?: (?P<gap>[{_SPACES}]?) (?P<scale>(?i:{"|".join(sorted(SCALES, key=len, reverse=True))}))
        (?![A-Za-zÀ-ÿА-я]) (?:\.(?=[{_SPACES}]?(?:{_CURRENCY}|[-+*/×÷=−)])))? )?
    (?: [{_SPACES}]? (?: (?P<percent>[%％٪]|(?i:per[ ]?cent|prozent)\b) | (?P<after>{_CURRENCY})(?!\d) ) )?
    """,
    re.VERBOSE,
)
# By its decimal mark, a number such as 1,200,000.50 or 12,00,000.50.
_NUMBERS = {
    mark: re.compile(rf"([1-9]\d{{0,2}}(?:[{group}]\d\d\d?)*[{group}]\d{{3}}|\d*)(?:[{mark}](\d+))?")
    for mark, group in zip(DECIMAL_MARKS, ",.", strict=True)
}
_SHARED_SCALE = re.compile(
    r"(?i)(?<!\d)(?<!\d )(%|\b(?:percent|thousand|million|billion|mio|tsd))|[$€£(]([km])\b|\d[-–]\d{1,4} ?([km]\b|%)"
)
_HEDGE = re.compile(
    r"(?i)(?:[~≈約约]|\b(?:about|around|roughly|nearly|almost|approx\w*\.?|some|over|under|ca\.|etwa|rund|environ))\s?\Z"
)
_MONTH = r"(?:Jan|Feb|M[aä]r|Apr|Ma[yi]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz])"
_DATE_OR_TIME = re.compile(
    rf"""(?<!\d) (?:
        \d{{4}}-\d\d(?:-\d\d)? | \d\d?/\d\d?/\d{{2,4}} | \d\d?:\d\d(?::\d\d)? | \d\d?(?:st|nd|rd|th)\b | \d\d?[月日일]
        | \b{_MONTH}[a-z]{{0,6}}\.?[ ]\d\d?(?:[ ]?[-–][ ]?\d\d?)? | \d\d?(?:[-–]\d\d?)?\.?[ ]{_MONTH}
    ) (?![\d%]|[.,]\d)""",
    re.VERBOSE,
)


class Reading(NamedTuple):
    value: Fraction
    step: Fraction
    """What the last written digit is worth."""


@dataclass(frozen=True)
class Figure:
    """A number in a text, with its currency, scale or percent sign. It has no sign, and 12% is 0.12."""

    text: str
    start: int
    end: int
    readings: dict[DecimalMark, Reading]
    digits: str
    """The number alone, as it is written."""
    currency: str = ""
    percent: bool = False
    hedged: bool = False
    power: int = 0
    """The power of ten that its scale or percent sign stands for."""

    @cached_property
    def values(self) -> set[Fraction]:
        return {reading.value for reading in self.readings.values()}

    @cached_property
    def values_with_or_without_scale(self) -> set[Fraction]:
        """Its values, and those of its digits alone. A table often puts the "%" or the "million" in its header."""
        if self.text.endswith(self.digits):
            return self.values
        return self.values | {each.value for each in _readings(self.digits, 0).values()}

    @property
    def whole_number(self) -> int | None:
        """The value, if the figure is nothing but digits."""
        return int(self.text) if self.text.isdecimal() else None

    def stands_for(self, exact: Fraction, mark: DecimalMark | None = None) -> bool:
        """Whether this figure is the exact value, or a fair rounding of it."""
        readings = [self.readings[mark]] if mark else self.readings.values()
        return any(self._is_rounding(reading, abs(exact)) for reading in readings)

    def _is_rounding(self, reading: Reading, exact: Fraction) -> bool:
        value, step = reading
        error = abs(value - exact)
        # A last digit may be rounded up or down, since 7.2 servers are 8. But $1M is not 1.9 million.
        if error < step if step <= 1 else error <= step / 2:
            return True
        while value and value % (10 * step) == 0:  # Zeros at the end may only be holding places.
            step *= 10
        if self.hedged:
            return error < step and error <= exact * HEDGED_ROUNDING
        return error <= min(step / 2, exact * ROUNDING)


def figures_in(text: str) -> list[Figure]:
    """Find the figures. Dates, times, versions such as 3.11.7 and names such as S3 are not figures."""
    if not re.search(r"\d", text):  # Most texts have none, and the patterns are slow.
        return []
    undated = _DATE_OR_TIME.sub(lambda date: "_" * len(date[0]), text)
    figures: list[Figure] = []
    for figure in _each_figure(undated):
        if figures and figures[-1].end == figure.start and figures[-1].text[-1] in SCALES:
            figure = _joined(figures.pop(), figure)
        figures.append(figure)
    return figures


def powers_named_in(text: str) -> set[int]:
    """The scales that may apply to other figures than the one before them, as in "in thousands" or "40–50%"."""
    words = (each.lower() for found in _SHARED_SCALE.findall(text) for each in found if each)
    return {SCALES.get(word, -2) for word in words}


def written(value: Fraction, mark: DecimalMark) -> str:
    """Write a value with grouped thousands, to two decimals or, if it is small, to three significant digits."""
    decimals = next((n for n in range(2, MOST_DIGITS) if abs(value) * 10**n >= 100), 2)
    whole, fraction = divmod(round(abs(value) * 10**decimals), 10**decimals)
    text = f"{'−' if value < 0 else ''}{whole:,}" + (f".{fraction:0{decimals}}" if fraction else "")
    text = text.rstrip("0") if fraction and decimals > 2 else text
    return text if mark == "." else text.translate(str.maketrans(".,", ",."))


def _each_figure(text: str) -> Iterator[Figure]:
    for found in _FIGURE.finditer(text):
        currency, scale, end = found["before"] or found["after"] or "", found["scale"] or "", found.end()
        if not currency and scale.lower() in _ALSO_UNITS and (found["gap"] or scale.islower()):
            scale, end = "", found.end("digits")
        power = SCALES.get(scale.lower(), 0) + int(found["exponent"] or 0) - (2 if found["percent"] else 0)
        if readings := _readings(found["digits"], power):
            start = found.start()
            hedged = bool(_HEDGE.search(text, max(0, start - 16), start))
            yield Figure(
                text[start:end],
                start,
                end,
                readings,
                found["digits"],
                currency,
                bool(found["percent"]),
                hedged,
                power,
            )


def _readings(digits: str, power: int) -> dict[DecimalMark, Reading]:
    """Read digits with each decimal mark. If only one mark makes sense of them, both readings are that one."""
    if len(digits) > MOST_DIGITS:
        return {}
    plain = digits if digits.isascii() else "".join(str(unicodedata.decimal(each, each)) for each in digits)
    plain = re.sub(f"[{_SPACES}'’٬]", "", plain).replace("٫", ".")
    readings: dict[DecimalMark, Reading] = {}
    for mark, pattern in _NUMBERS.items():
        if found := pattern.fullmatch(plain):
            decimals = found[2] or ""
            step = _power_of_ten(power - len(decimals))
            readings[mark] = Reading(int(re.sub("[.,]", "", found[1]) + decimals) * step, step)
    return {mark: readings.get(mark, only) for only in list(readings.values())[:1] for mark in DECIMAL_MARKS}


@cache
def _power_of_ten(power: int) -> Fraction:
    return Fraction(10) ** power


def _joined(large: Figure, rest: Figure) -> Figure:
    """Add up the parts of a number such as 1億2000万."""
    readings = {
        mark: Reading(large.readings[mark].value + value, step)
        for mark, (value, step) in rest.readings.items()
    }
    currency = large.currency or rest.currency
    return replace(large, text=large.text + rest.text, end=rest.end, readings=readings, currency=currency)
