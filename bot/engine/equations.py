"""Finding the equations in a text, and working out whether each is right.

People mix words into their sums, as in "$3,160 a month × 24 + $4,000 setup = $79,840". The words may also change the
meaning, as in "90 minutes × 4 = 6 hours". So an equation is called wrong only if nothing else explains its result.
One that does not add up and might be explained is left out, and its result counts as unchecked.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from bot.engine.calculator import Percentage, Token, calculate
from bot.engine.figures import DECIMAL_MARKS, DecimalMark, Figure, figures_in, written

LONGEST_GAP = 80  # characters between two figures of one equation
# A change of unit makes a large difference. A slip makes a small one, or moves the decimal point by one place.
LARGEST_SLIP, MOVED_POINT = 2, 10

_SIGNS = {
    spelling: sign
    for sign, spellings in {
        "+": "+|＋|plus",
        "-": "-|−|–|minus|less",
        "*": "*|×|·|⋅|x|times|multiplied by|of",
        "/": "/|÷|divided by",
        "^": "^|**",
        "=": "=|＝|≈|equals|comes to|totals|is|gives|makes|→",
    }.items()
    for spelling in spellings.split("|")
}
# These often mean something else, as in "$300 × 12 is $400 over budget".
_AMBIGUOUS = ("less", "is", "gives", "makes", "→")
_SYMBOL = r"\*\*|[-+＋−–*×·⋅/÷^=＝≈→]"
_SIGN = "|".join([_SYMBOL, *(rf"\b{each}\b" for each in _SIGNS if each[0].isalpha())])
_WORDS = r"(?:[^\W\d_]|['’ \u00a0\u202f~]){0,40}?"
_GAP = re.compile(
    rf"(?P<unit>{_WORDS}) (?P<closing>[) ]{{0,20}}+) (?P<later>{_WORDS}) (?P<sign>{_SIGN}) (?P<lead>{_WORDS})"
    r"(?P<opening>[( ]{0,20}) (?P<minus>[-−]?)",
    re.VERBOSE | re.IGNORECASE,
)
# "/month", "(setup)" and the hyphen of "8-hour" or "one-off" are not arithmetic.
_NOT_ARITHMETIC = re.compile(r"/(?=[^\W\d_])|\([^\W\d_][^()]*\)|(?<![\s)])-(?=[^\W\d_])")
# Words that may join a figure to a sum, as in "10 seats at $12 × 12", or add something to its result.
_JOINING_WORDS = re.compile(r"(?: ?[^\W\d_]{1,20}){0,3} ?")
_ADDING_WORD = re.compile(r"(?i) (?:with|without|incl|excl|after|before|plus|net|inkl|mit|avec|con)")
_OPENING = re.compile(rf"(?P<sign>(?:{_SYMBOL}|\w(?=\())?)\s?(?P<brackets>\({{0,20}})(?P<minus>[-−]?)\Z")


@dataclass(frozen=True)
class Equation:
    expression: str
    operands: tuple[Figure, ...]
    value: Fraction
    """What code makes of the expression."""
    stated: Figure | None
    """The result that the text gives, if it gives one."""
    mark: DecimalMark
    right: bool

    @property
    def result(self) -> str:
        """Code's result, written in the manner of the stated one."""
        stated = self.stated
        if stated and self.value == stated.readings[self.mark].value:
            return stated.text
        if stated and stated.percent:
            return f"{written(self.value * 100, self.mark)}%"
        number = written(self.value, self.mark)
        if not (stated and stated.currency):
            return number
        return (
            stated.currency + number
            if stated.text.startswith(stated.currency)
            else f"{number} {stated.currency}"
        )

    def __str__(self) -> str:
        exact = any(abs(self.value) in each.values for each in figures_in(self.result))
        return f"{self.expression} {'=' if exact else '≈'} {self.result}"


@dataclass
class _Side:
    """One side of an equation, as it is read from left to right."""

    start: int
    end: int
    parts: list[Figure | str]
    has_words: bool = False
    units: set[str] = field(default_factory=set)
    """The words that follow its figures."""
    ambiguous: bool = False
    """Whether it may not be arithmetic at all, or only a part of it was read."""

    @property
    def figures(self) -> tuple[Figure, ...]:
        return tuple(each for each in self.parts if isinstance(each, Figure))

    def value(self, mark: DecimalMark) -> Fraction | None:
        tokens: list[Token] = [
            each
            if isinstance(each, str)
            else (Percentage if each.percent else Fraction)(each.readings[mark].value)
            for each in self.parts
        ]
        return calculate(tokens)


def equations_in(text: str, *, without_results: bool = False) -> list[Equation]:
    """Find the equations. With `without_results`, an expression that stands alone counts too."""
    if len(re.findall(r"\d", text)) < 2:
        return []
    found: list[Equation | None] = []
    for sides in _chains(text):
        for left, right in pairwise(sides):
            if len(left.figures) > 1:
                found.append(_judge(text, left, right))
            elif len(sides) == 2 and len(right.figures) > 1:
                # The result comes first, unless it is "Year 1 =".
                right.ambiguous |= not (left.figures[0].currency and any(f.currency for f in right.figures))
                right.has_words = True
                found.append(_judge(text, right, left))
        if without_results and len(sides) == 1 and len(sides[0].figures) > 1:
            found.append(_judge(text, sides[0], None))
    return [each for each in found if each]


def _chains(text: str) -> Iterator[list[_Side]]:
    """Yield each run of figures that signs join, divided at its equals signs."""
    sides: list[_Side] = []
    for last, figure in pairwise([None, *figures_in(text)]):
        assert figure
        between = text[last.end : figure.start] if last else ""
        if sides and re.fullmatch(r" ?\(+", between):  # As in "$79,840 ($3,160 × 24 + $4,000)".
            between = "=" + between.strip()
        gap = _GAP.fullmatch(_NOT_ARITHMETIC.sub(" ", between)) if len(between) <= LONGEST_GAP else None
        if gap and len(gap["lead"].split()) <= 2 and len(f"{gap['unit']} {gap['later']}".split()) <= 4:
            _extend(sides, gap, figure, text)
        else:
            yield _closed(sides, text)
            sides = [_first_side(text, figure, last)]
    yield _closed(sides, text)


def _first_side(text: str, figure: Figure, before: Figure | None) -> _Side:
    opening = _OPENING.search(text, max(0, figure.start - 20), figure.start)
    assert opening  # Every part of the pattern may be empty.
    sign, start = _SIGNS.get(opening["sign"], opening["sign"]), opening.start("brackets")
    parts: list[Figure | str] = [*opening["brackets"], *"-" * len(opening["minus"]), figure]
    if sign == "-" and opening.end("sign") == figure.start:
        sign, start, parts = "", opening.start(), ["-", figure]
    # After a sign or a function's name, the expression began with something that is not a figure.
    joined = before and _JOINING_WORDS.fullmatch(text, before.end, figure.start)
    return _Side(start, figure.end, parts, ambiguous=sign not in ("", "=") or bool(joined))


def _extend(sides: list[_Side], gap: re.Match[str], figure: Figure, text: str) -> None:
    side, spelling = sides[-1], gap["sign"].lower()
    unit, opening = (gap["unit"] + gap["later"]).strip(), gap["opening"].replace(" ", "")
    following: list[Figure | str] = [*opening, *"-" * len(gap["minus"]), figure]
    _close_brackets(side, gap["closing"].count(")"), text)
    side.has_words |= bool(unit or gap["lead"].strip())
    side.units |= {unit.lower().rstrip("s")} - {""}
    is_range_or_dash = spelling in ("-", "–") and bool(gap[0] == spelling or unit)
    is_not_a_share = spelling == "of" and not side.figures[-1].percent
    is_a_name = (
        bool(gap["lead"].strip()) and figure.whole_number is not None and _SIGNS[spelling] != "="
    )  # Phase 2
    is_unread = any(map(str.isnumeric, unit))  # ½ or ²
    side.ambiguous |= spelling in _AMBIGUOUS or is_range_or_dash or is_not_a_share or is_a_name or is_unread
    if _SIGNS[spelling] == "=":
        sides.append(_Side(figure.start - len(following) + 1, figure.end, following))
    else:
        side.parts += [_SIGNS[spelling], *following]
        side.end = figure.end


def _closed(sides: list[_Side], text: str) -> list[_Side]:
    if sides:
        last = sides[-1]
        still_open = last.parts.count("(") - last.parts.count(")")
        goes_on = still_open > 0 and not text.startswith(")", last.end)
        last.ambiguous |= goes_on or bool(_ADDING_WORD.match(text, last.end))
        _close_brackets(last, still_open, text)
        last.has_words |= bool(re.match(r"[ /]?[^\W\d_]", text[last.end : last.end + 2]))
    return sides


def _close_brackets(side: _Side, count: int, text: str) -> None:
    for _ in range(count):
        side.parts.append(")")
        side.end = text.find(")", side.end, side.end + LONGEST_GAP) + 1 or side.end


def _judge(text: str, side: _Side, other: _Side | None) -> Equation | None:
    """Hold an expression against the other side. Return None if that shows it to be neither right nor wrong."""
    # A bracket around the whole equation is not a part of its expression.
    while side.parts[0] == "(" and side.parts.count("(") > side.parts.count(")"):
        side.parts, side.start = side.parts[1:], side.start + 1
    values = {mark: value for mark in DECIMAL_MARKS if (value := side.value(mark)) is not None}
    if not values:
        return None
    expression = text[side.start : side.end].replace("**", "^").replace("*", "×")
    if other is None:
        mark = next(iter(values))
        return None if side.ambiguous else Equation(expression, side.figures, values[mark], None, mark, True)

    stated = other.figures[0]
    for mark, value in values.items():
        if value == other.value(mark) and len(other.figures) > 1:
            return Equation(expression, side.figures, value, None, mark, True)
        # 200 / 800 × 100 is 25%, 1.2 + 0.3 is $1.5M, and 30% − 20% is 10 points.
        shares = any(each.percent for each in side.figures)
        for meant in (value, value * Fraction(10) ** (stated.power or 2 * shares)):
            if stated.stands_for(meant, mark):
                return Equation(expression, side.figures, meant, stated, mark, True)
    mark = min(values, key=lambda each: times_apart(values[each], stated.readings[each].value))
    value = (
        values[mark] / 100
        if stated.percent and "100" in (each.text for each in side.figures)
        else values[mark]
    )
    if _may_be_explained(side, other, value, mark):
        return None
    return Equation(expression, side.figures, value, stated, mark, False)


def _may_be_explained(side: _Side, other: _Side, value: Fraction, mark: DecimalMark) -> bool:
    stated = other.figures[0]
    if (
        side.ambiguous
        or other.ambiguous
        or len({each.currency for each in (*side.figures, stated)} - {""}) > 1
    ):
        return True
    if len(side.units) > 1 and not (stated.currency or "*" in side.parts or "/" in side.parts):
        return True  # As in "1 week + 10 days = 17 days".
    apart = times_apart(value, stated.readings[mark].value)
    return (
        (side.has_words or other.has_words or len(other.figures) > 1)
        and apart > LARGEST_SLIP
        and apart != MOVED_POINT
    )


def times_apart(first: Fraction, second: Fraction) -> Fraction | float:
    """How many times larger one value is than the other, whatever their signs."""
    small, large = sorted([abs(first), abs(second)])
    return large / small if small else float("inf")


def results_of(equations: Sequence[Equation]) -> set[Fraction]:
    """The equations' exact values, and the figures that they were rounded to."""
    stated = (each.stated.readings[each.mark].value for each in equations if each.stated)
    return {*(abs(each.value) for each in equations), *stated}
