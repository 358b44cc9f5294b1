"""The engine's data files: prompts and rosters."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads(files("bot.engine").joinpath(f"{name}.toml").read_text(encoding="utf-8"))
