"""A picture in the two forms that providers take."""

from base64 import b64encode

from bot.ports.documents import Picture


def base64(picture: Picture) -> str:
    return b64encode(picture.data).decode()


def data_url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{base64(picture)}"
