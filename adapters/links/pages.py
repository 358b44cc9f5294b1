"""A web server's answer as a file for the converters, or as the reason why it cannot be read."""

from yarl import URL

from adapters.links.logins import is_login_address, is_login_page
from adapters.links.web import Answer
from bot.ports.links import Fetched, UnreadLinkError

LOGIN = "it asks for a login"
_HTML = ("text/html", "application/xhtml+xml")
_STATUSES = {
    401: LOGIN,
    403: "its host refused the bot, which may need a login",
    404: "it was not found",
    410: "it has been deleted",
    429: "its host is turning requests away for now",
}


def page(link: URL, reached: URL, answer: Answer) -> Fetched:
    """It is cited by the `link` that was given. The address `reached` by redirects may be signed, and secret."""
    if answer.status != 200:
        raise UnreadLinkError(_STATUSES.get(answer.status, f"its host answered with status {answer.status}"))
    file_name = answer.file_name or reached.name
    if answer.media_type in _HTML:
        sent_to_log_in = is_login_address(reached) and not is_login_address(link)
        if is_login_page(answer.body, sent_to_log_in=sent_to_log_in):
            raise UnreadLinkError(LOGIN)
        file_name = "page.html"  # A wiki's page about a file often ends in that file's name.
    name = link.with_fragment(None).human_repr().partition("://")[2].removesuffix("/")
    return Fetched(name, str(link), data=answer.body, file_name=file_name, media_type=answer.media_type)
