"""What Discord accepts: its own OpenAPI description, and the documented limits that this leaves out."""

import json
import os
import re
from functools import cache
from pathlib import Path

from jsonschema_rs import Draft202012Validator

BESIDE_THE_REPOSITORY = (
    Path(__file__).resolve().parents[2].parent / "shared" / "specs" / "discord-openapi.json"
)
OPENAPI = Path(os.environ.get("DISCORD_OPENAPI") or BESIDE_THE_REPOSITORY)

MESSAGE_KEYS = {
    *("content", "embeds", "components", "attachments", "allowed_mentions"),
    *("flags", "tts", "nonce", "enforce_nonce"),
}


def units(text):
    return len((text or "").encode("utf-16-le")) // 2


def openapi_problems(method, path, parameters, body):
    """`path` is the route's template, and `parameters` are those of the path and the query."""
    if not OPENAPI.exists():
        return []
    if method.lower() not in _description()["paths"].get(path, {}):
        return ["no such operation"]
    types, validator = _operation(method.lower(), path)
    request = {"parameters": {name: _typed(value, types.get(name)) for name, value in parameters.items()}}
    errors = validator.iter_errors(request | {"body": _with_text_ids(body)})
    return [f"{error.instance_path}: {error.message[:200]}" for error in errors]


def message_problems(body):
    embeds = body.get("embeds") or []
    rows = body.get("components") or []
    buttons = [button for row in rows for button in row["components"]]
    parts = [
        *(("title", embed.get("title"), 256) for embed in embeds),
        *(("description", embed.get("description"), 4096) for embed in embeds),
        *(("author", embed.get("author", {}).get("name"), 256) for embed in embeds),
        *(("footer", embed.get("footer", {}).get("text"), 2048) for embed in embeds),
        *(("field name", each["name"], 256) for embed in embeds for each in embed.get("fields", ())),
        *(("field value", each["value"], 1024) for embed in embeds for each in embed.get("fields", ())),
    ]
    in_embeds = "".join(text or "" for _, text, _ in parts)
    parts += [
        ("embeds", in_embeds, 6000),
        ("content", body.get("content"), 2000),
        ("nonce", body.get("nonce"), 25),
        *(("label", button["label"], 80) for button in buttons),
        *(("custom_id", button["custom_id"], 100) for button in buttons),
    ]
    problems = [f"{name} is over {limit}" for name, text, limit in parts if units(text) > limit]
    problems += [f"unknown key {key}" for key in body.keys() - MESSAGE_KEYS]
    rules = {
        "the message is empty": not (in_embeds or body.get("content") or body.get("attachments") or buttons),
        "an embed is empty": embeds and not in_embeds,
        "too many buttons": len(rows) > 5 or any(len(row["components"]) > 5 for row in rows),
        "two buttons share an id": len({button["custom_id"] for button in buttons}) < len(buttons),
    }
    return problems + [problem for problem, broken in rules.items() if broken]


def command_problems(command):
    if command["type"] != 1:
        return []
    options = command.get("options", [])
    names = [option["name"] for option in options]
    required = [bool(option.get("required")) for option in options]
    rules = {
        "a name is not allowed": not all(
            re.fullmatch(r"[a-z0-9_-]{1,32}", n) for n in [command["name"], *names]
        ),
        "a description is empty or long": not all(
            0 < units(x["description"]) <= 100 for x in [command, *options]
        ),
        "two options share a name": len(set(names)) < len(names),
        "a required option follows an optional one": required != sorted(required, reverse=True),
    }
    return [f"{command['name']}: {problem}" for problem, broken in rules.items() if broken]


@cache
def _description():
    return json.loads(OPENAPI.read_text(encoding="utf-8"))


@cache
def _operation(method, path):
    item = _description()["paths"][path]
    declared = [*item.get("parameters", ()), *item[method].get("parameters", ())]
    parameters = {parameter["name"]: parameter["schema"] for parameter in declared}
    body = item[method].get("requestBody", {}).get("content", {}).get("application/json", {})
    schema = {
        "components": _description()["components"],
        "properties": {
            "parameters": {"properties": parameters, "additionalProperties": False},
            "body": body.get("schema", {"type": "null"}),
        },
    }
    return {name: _type_of(each) for name, each in parameters.items()}, Draft202012Validator(schema)


def _type_of(schema):
    if "$ref" in schema:
        schema = _description()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return schema.get("type")


def _typed(value, kind):
    """A query holds only text, where the description speaks of numbers and booleans."""
    if kind == "array":
        return value if isinstance(value, list) else [value]
    if kind == "boolean":
        return {"1": True, "true": True, "0": False, "false": False}.get(value.lower(), value)
    return int(value) if kind == "integer" and value.isdecimal() else value


def _with_text_ids(body):
    """Uploads and mentions go by integers, which Discord takes, though the description asks for text."""
    if not isinstance(body, dict):
        return body
    if users := (body.get("allowed_mentions") or {}).get("users"):
        body = body | {"allowed_mentions": body["allowed_mentions"] | {"users": list(map(str, users))}}
    if "data" in body:
        return body | {"data": _with_text_ids(body["data"])}
    uploads = [upload | {"id": str(upload["id"])} for upload in body.get("attachments") or ()]
    return body | {"attachments": uploads} if uploads else body
