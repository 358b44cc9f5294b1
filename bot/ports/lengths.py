"""Lengths in UTF-16 units, the stricter of the ways that a platform might count characters."""


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def clipped(text: str, limit: int) -> str:
    """At most `limit` units, ending in an ellipsis if any were cut. No character is cut in half."""
    if units(text) <= limit:
        return text
    return text.encode("utf-16-le", "replace")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
