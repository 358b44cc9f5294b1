"""Why a real vendor would refuse a request."""

import json
from functools import lru_cache

PARAMETERS = {
    "anthropic": "model max_tokens messages system output_config tools stream metadata stop_sequences",
    "openai": "model max_output_tokens input instructions text reasoning tools max_tool_calls stream store"
    " prompt_cache_options prompt_cache_key metadata",
    "compatible": "model max_tokens max_completion_tokens messages response_format reasoning_effort stream"
    " stream_options temperature provider",
}
STRUCTURE = (
    "$defs $ref type properties required additionalProperties items anyOf enum const title description"
)
KEYWORDS = {
    "anthropic": f"{STRUCTURE} allOf default format pattern minItems",
    "openai": f"{STRUCTURE} format pattern minLength maxLength minItems maxItems minimum maximum"
    " exclusiveMinimum exclusiveMaximum multipleOf",
}
# Gemini's and Moonshot's subsets have no `const`.
KEYWORDS["compatible"] = KEYWORDS["openai"].replace(" const", "")
EFFORTS = (None, "none", "low", "medium", "high", "xhigh", "max")
REFUSED_EFFORTS = {
    "claude-haiku-4": EFFORTS[1:],
    "gpt-4": EFFORTS[1:],
    "grok-4-0709": EFFORTS[1:],
    "kimi-k3": ("none", "medium", "xhigh"),
}
ANTHROPIC_SCHEMA_CHARACTERS = 7000


def violations(call, model):
    """`model` is the one that answers, which on Azure is not the name in the call."""
    reasons = list(_request(call, model))
    if call.schema and call.vendor in KEYWORDS:
        reasons += _schema(call.vendor, json.dumps(call.schema, separators=(",", ":")))
    return [f"{call.vendor}: {reason}" for reason in reasons]


def _request(call, model):
    for name in sorted(call.body.keys() - PARAMETERS[call.vendor].split()):
        yield f"unsupported parameter {name}"
    if call.max_tokens < (16 if call.vendor == "openai" else 1):
        yield "the output cap is missing or too small"
    refused = [level for name, levels in REFUSED_EFFORTS.items() if name in model for level in levels]
    if call.effort not in EFFORTS or call.effort in refused:
        yield f"unsupported effort {call.effort}"
    if model.startswith("gpt-4") and "prompt_cache_options" in call.body:
        yield "unsupported parameter prompt_cache_options"
    if sum(block.breakpoint for block in call.blocks) > 4:
        yield "more than four cache breakpoints"
    if call.vendor == "anthropic" and not all(block.content.strip() for block in call.blocks):
        yield "a text block is empty"
    if call.vendor == "anthropic" and call.search and call.schema:
        yield "citations cannot be combined with a schema"
    if call.vendor == "openai" and call.schema and not call.body["text"]["format"].get("strict"):
        yield "the schema is not strict"


@lru_cache
def _schema(vendor, text):
    root = json.loads(text)
    reasons = [reason for node in _nodes(root) for reason in _node(vendor, node, root)]
    if root.get("type") != "object":
        reasons.append("the schema's root is not an object")
    if vendor == "anthropic" and len(text) > ANTHROPIC_SCHEMA_CHARACTERS:
        reasons.append("the schema is too complex")
    return reasons


def _nodes(node):
    yield node
    children = [*node.get("$defs", {}).values(), *node.get("properties", {}).values(), *node.get("anyOf", ())]
    for child in children + ([node["items"]] if "items" in node else []):
        yield from _nodes(child)


def _node(vendor, node, root):
    for keyword in sorted(node.keys() - KEYWORDS[vendor].split()):
        yield f"unsupported schema keyword {keyword}"
    if node.get("type") == "object" and node.get("additionalProperties") is not False:
        yield "a schema object allows extra keys"
    if vendor == "anthropic" and node.get("minItems", 0) > 1:
        yield "schema minItems is above 1"
    if vendor == "openai":
        if set(node.get("required", ())) != set(node.get("properties", ())):
            yield "a schema field is optional"
        if "$ref" in node and len(node) > 1:
            yield "a schema $ref has other keywords beside it"
        openings = [opening for branch in node.get("anyOf", ()) if (opening := _opening(branch, root))]
        if len(set(openings)) < len(openings):
            yield "schema anyOf branches begin with the same untagged key"


def _opening(branch, root):
    """A branch's first key, with the values that it is fixed to."""
    if "$ref" in branch:
        branch = root["$defs"][branch["$ref"].rpartition("/")[2]]
    for name, field in branch.get("properties", {}).items():
        return name, str(field.get("const", field.get("enum")))
    return None
