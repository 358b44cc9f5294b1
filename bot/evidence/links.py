"""Finding the web addresses in what people type."""

import re

# A bracket belongs to an address only as one of a pair, as in /wiki/Python_(language). The search for its
# partner stops at the next bracket of its kind, which keeps the whole linear.
_CODE_BLOCK_OR_ADDRESS = re.compile(
    r"""
      ```.*?```
    | (?P<italic>_)?(?P<address>https?://(?:
          (?![,;]https?://)[^\s\x00-\x1f\u200b-\u200f\u2060<>()\[\]"`|“”‘’«»…—，。、；！？（）「」]
        | \([^\s<>()]*+\)
        | \[[^\s<>\[\]]*+\]
      )++)
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_PUNCTUATION = ".,;:!?'*~"


def links_in(text: str) -> list[str]:
    """The http and https addresses outside code blocks, in order and without repeats."""
    addresses = (
        # An id may end in an underscore, so that is taken for the end of italics only after their start.
        found["address"].rstrip(_PUNCTUATION + (found["italic"] or ""))
        for found in _CODE_BLOCK_OR_ADDRESS.finditer(text)
        if found["address"]
    )
    return list(dict.fromkeys(address for address in addresses if not address.endswith("://")))
