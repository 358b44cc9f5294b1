"""The building blocks of typed turns.

A schema is a constant that holds no session text. Reasons come before the choice they lead to, every field
is required, and vendors treat bounds as hints, so they are enforced here.
"""

from collections.abc import Iterator
from functools import cache, reduce
from operator import or_
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, create_model
from typing_extensions import TypeAliasType

from bot.text import clip

MOST_OPTIONS, MOST_QUESTIONS = 8, 3

LONGEST_FIELD = 1500  # characters


class MalformedError(ValueError):
    """A reply fits its schema and still breaks a rule. The message is sent back as the reminder."""


def at_most(count: int) -> AfterValidator:
    """Drops a list's empty entries, and those past the count."""
    return AfterValidator(lambda items: [item for item in items if item != ""][:count])


def clipped(width: int) -> AfterValidator:
    return AfterValidator(lambda text: clip(text, width))


def length_hint(shortest: int, longest: int) -> Any:
    """Put length bounds in the schema without validating them.

    A small model's server enforces them as the model writes.
    """
    return Field(json_schema_extra={"minLength": shortest, "maxLength": longest})


def _not_empty(value: Any) -> Any:
    if not value:
        raise MalformedError("it must not be empty")
    return value


NotEmpty = AfterValidator(_not_empty)
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

Text = Annotated[str, clipped(LONGEST_FIELD)]
Said = Annotated[Text, NotEmpty]
"""Text that must be given. Plain `Text` may be empty."""
Points = Annotated[list[Text], at_most(3)]
Questions = Annotated[list[Annotated[str, clipped(280)]], at_most(MOST_QUESTIONS)]
Paragraphs = Annotated[list[Annotated[str, clipped(4000)]], at_most(40)]
Confidence = Annotated[int, AfterValidator(lambda number: min(10, max(1, number)))]
# As a named type, the list is in a schema once, however many fields use it.
Side = TypeAliasType(
    "Side",
    Literal[
        "support", "conditional", "oppose",
        "option_1", "option_2", "option_3", "option_4", "option_5", "option_6", "option_7", "option_8",
        "none_of_these",
    ],
)  # fmt: skip
Choice = Annotated[Side, AnyCase]


def _trim_schema(schema: dict[str, Any]) -> None:
    """Remove titles, descriptions and defaults from a schema, and make every field required.

    The prompt explains each field, and a small schema is cheaper and less often refused. A field has a
    default only so that replies journalled before it existed still open.
    """
    for each in (schema, *schema["properties"].values()):
        for keyword in ("title", "description", "default"):
            each.pop(keyword, None)
    schema["required"] = list(schema["properties"])


class Shape(BaseModel):
    """Anything that a model fills in. Its class name and the order of its fields are part of the schema."""

    model_config = ConfigDict(frozen=True, json_schema_extra=_trim_schema)


class Turn(Shape):
    """`kind` tags the turn's branch in a shared schema, and names its prompt."""

    kind: str

    @classmethod
    def tag(cls) -> str:
        return str(cls.model_fields["kind"].annotation.__args__[0])  # type: ignore[union-attr]


def shapes_in(value: object) -> Iterator[Shape]:
    """Yield a shape, and every shape inside it."""
    if isinstance(value, Shape):
        yield value
    inside = vars(value).values() if isinstance(value, Shape) else value if isinstance(value, list) else ()
    for each in inside:
        yield from shapes_in(each)


T = TypeVar("T", bound=Turn)


class Envelope(Shape):
    turn: Turn


@cache
def envelope(*turns: type[Turn]) -> type[Envelope]:
    """The schema that admits any of these turns. Vendors want an object at the root, so it has one key."""
    return create_model("Reply", __base__=Envelope, turn=(reduce(or_, turns), ...))


class Argument(Shape):
    working: Text = ""
    claim: Said
    quote: Text
    evidence: Text


Arguments = Annotated[list[Argument], at_most(3), NotEmpty]


class FailedClaim(Shape):
    """Another seat's claim that does not hold, with the passage that shows it."""

    claim: Text
    quote: Text
    evidence: Text
    why: Text
    finding: Annotated[Literal["absent", "contradicted"], AnyCase]


class Reviewing(Turn):
    """A turn of a review round. It begins by checking the claims that were dealt to its seat."""

    failed: list[FailedClaim] = []
    supported: list[Text] = []


class Gaps(Shape):
    """A seat's blind judgement of what the evidence leaves open. A `settled` of 0 means that it gave none."""

    questions: Questions = []
    settled: Confidence = 0


class Ballot(Shape):
    reason: Said
    condition: Text
    instead: Text = ""
    vote: Choice
    confidence: Confidence

    def parts(self) -> dict[str, str]:
        """Its words, by the labels under which other seats read them."""
        return {"reason for vote": self.reason, "condition": self.condition, "instead": self.instead}


class Summing(Turn):
    """What the chair writes at the end of every format."""

    consensus: Points
    would_change: Points
    questions: Questions = []
    search_terms: Annotated[list[Text], at_most(12)]
    working: Text = ""
    reasons: Text
    recommendation: Said
    relies_on: list[Text] = []
    """The ids of any failed claims that the advice still needs."""
