"""Checking the shape of an answer before it is read.

The SDKs do not validate what comes with status 200, which may be a proxy's page or a stray shape. Each provider
states the few fields that it reads. So a bad answer fails here, and any other exception is a bug of ours.
"""

from collections.abc import AsyncIterable, AsyncIterator
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, NonNegativeInt, ValidationError

from adapters.models.exchange import unreadable

T = TypeVar("T")
Count = Annotated[NonNegativeInt, BeforeValidator(lambda given: given or 0)]
Text = Annotated[str, BeforeValidator(lambda given: given or "")]
Several = Annotated[tuple[T, ...], BeforeValidator(lambda given: given or ())]


class Shape(BaseModel):
    """Part of an answer. A `Count`, `Text` or `Several` may be null, as whatever is missing is in an SDK's object."""

    model_config = ConfigDict(from_attributes=True)


class Listed(Shape):
    id: str


class ModelList(Shape):
    data: list[Listed]


S = TypeVar("S", bound=Shape)


def checked(shape: type[S], answer: object) -> S:
    try:
        return shape.model_validate(answer)
    except ValidationError:
        raise unreadable() from None


async def checked_events(shape: type[S], stream: AsyncIterable[object]) -> AsyncIterator[S]:
    events = aiter(stream)
    while True:
        try:
            event = await anext(events)
        except StopAsyncIteration:
            return
        # Only the SDK's code runs here, and this is how it fails at events that are out of shape or order.
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
            raise unreadable() from None
        yield checked(shape, event)
