"""What went wrong with a call, told from the status and body that every vendor's error carries."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import httpx2

from bot.ports.models import Fault, ProviderError

# A status alone misleads: spent credit can be a 400, 402, 403 or 429, and a bad key a 400.
SIGNS = {
    Fault.REJECTED: r"requires moderation",  # First, because the body quotes the flagged prompt.
    Fault.NO_CREDIT: r"insufficient[_ ](quota|balance|credits)|billing_error|credit[_ ]balance"
    r"|spend(ing)?[_ ]limit|api usage limits|key limit exceeded",
    Fault.TOO_LONG: r"context[_ ](length|window|size)|(prompt|input) is too long|request[_ ]too[_ ]large"
    r"|maximum (prompt length|number of tokens)|model token limit",
    Fault.NO_MODEL: r"model[_ ]not[_ ]found|not_found_error|not a valid model|unknown model",
    Fault.BAD_KEY: r"authentication_error|(invalid|incorrect|valid)[_ ]api[_ ]key|api key not valid",
    Fault.RATE_LIMIT: r"rate_limit",
}
STATUSES = {
    401: Fault.BAD_KEY,
    402: Fault.NO_CREDIT,
    403: Fault.BAD_KEY,
    404: Fault.NO_MODEL,
    408: Fault.OUTAGE,
    409: Fault.OUTAGE,
    413: Fault.TOO_LONG,
    429: Fault.RATE_LIMIT,
}
NEVER_CONNECTED = (
    httpx2.ConnectError,
    httpx2.ConnectTimeout,
    httpx2.PoolTimeout,
    httpx2.ProxyError,
    httpx2.UnsupportedProtocol,
)


@contextmanager
def classified(sdk_error: type[Exception]) -> Iterator[None]:
    """Turn a failed exchange into a `ProviderError`, unchained because the original can echo the key."""
    try:
        yield
    except (sdk_error, httpx2.HTTPError, UnicodeEncodeError) as error:
        raise _from_exception(error) from None
    except (json.JSONDecodeError, UnicodeDecodeError):
        raise unreadable() from None


def classify(body: object, status: int = 200, retry_after: float | None = None) -> ProviderError:
    """An error under status 200 is one that came inside the answer, such as a stream's error event."""
    detail = "error in the answer" if status == 200 else f"HTTP {status}"
    return ProviderError(_fault(str(body).lower(), status), detail, retry_after)


def unreadable() -> ProviderError:
    return ProviderError(Fault.DROPPED, "unreadable answer")


def ended_early() -> ProviderError:
    return ProviderError(Fault.DROPPED, "stream ended early")


def _fault(body: str, status: int) -> Fault:
    if status >= 500:
        return Fault.OUTAGE
    for fault, sign in SIGNS.items():
        if re.search(sign, body):
            return fault
    if status in STATUSES:
        return STATUSES[status]
    if re.search(r"schema|response_format|grammar", body):
        return Fault.SCHEMA
    # A server that fails after accepting a call may bill for it, which an outage never does.
    if status == 200 and not re.search(r"invalid_|policy", body):
        return Fault.DROPPED
    return Fault.REJECTED


def _from_exception(error: Exception) -> ProviderError:
    body = getattr(error, "body", None)
    if (response := getattr(error, "response", None)) is not None:
        return classify(body, response.status_code, _retry_after(response.headers))
    if body is not None:
        return classify(body)
    cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__ or error
    if isinstance(cause, NEVER_CONNECTED):
        return ProviderError(Fault.UNREACHABLE, type(cause).__name__)
    if isinstance(cause, httpx2.LocalProtocolError | UnicodeEncodeError):
        return ProviderError(Fault.REJECTED, "a character in the key or the request cannot be sent")
    return ProviderError(Fault.DROPPED, type(cause).__name__)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) / per_second) < math.inf:
                return seconds
    return None
