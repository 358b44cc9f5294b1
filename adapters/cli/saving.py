"""Changing `.env` and `roundtable.toml`, while keeping the rest of each, comments included."""

from collections.abc import Mapping
from pathlib import Path

import tomlkit
from dotenv import set_key

from adapters.cli.configuration import ENV_FILE, read_text
from bot.errors import RoundtableError

HEADER = "# docs/configuration.md describes every setting, and `roundtable config` shows those in effect.\n"


def save_variables(variables: Mapping[str, str]) -> None:
    try:
        ENV_FILE.touch(mode=0o600)
        ENV_FILE.chmod(0o600)
        # An editor may have saved it in an encoding that `set_key` cannot read.
        ENV_FILE.write_text(_text_with_final_newline(ENV_FILE), encoding="utf-8")
        for name, value in variables.items():
            set_key(ENV_FILE.resolve(), name, value, quote_mode="auto")
    except OSError as error:
        raise RoundtableError(f"{ENV_FILE} cannot be written: {error.strerror}.") from None


def with_settings(path: Path, settings: Mapping[str, object]) -> str:
    """The file's text with these settings, each named as `table.key`."""
    document = tomlkit.parse(_text_with_final_newline(path) if path.exists() else HEADER)
    for name, value in settings.items():
        table, key = name.split(".")
        document.setdefault(table, tomlkit.table())[key] = value
    return document.as_string()


def save_settings(path: Path, settings: Mapping[str, object]) -> None:
    try:
        if settings or not path.exists():
            path.write_text(with_settings(path, settings), encoding="utf-8")
    except OSError as error:
        raise RoundtableError(f"{path} cannot be written: {error.strerror}.") from None


def _text_with_final_newline(path: Path) -> str:
    text = read_text(path)
    return text and f"{text}\n"
