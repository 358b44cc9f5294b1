"""The engine's data files: prompts and rosters."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(name: str, package: str = "bot.engine") -> dict[str, Any]:
    return tomllib.loads(files(package).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def prompts_of(package: str, name: str = "prompts") -> dict[str, str]:
    """The prompts that every format shares, with those in a format's own folder laid over them."""
    return {**load("prompts/common"), **load(name, package)}


def reminder_prompt() -> str:
    """What a model is told when its reply could not be used."""
    return str(load("prompts/common")["reminder"])
