"""Gives `value.but(...)` the fields of its class as keyword arguments, so that mypy finds a misspelt one."""

from mypy.nodes import ARG_NAMED_OPT, Var
from mypy.plugin import Plugin
from mypy.types import Instance, get_proper_type


class ButPlugin(Plugin):
    def get_method_signature_hook(self, fullname):
        if fullname == "bot.planning.plan.Plan.with_agenda":
            return lambda call: _with_fields(call, call.type.type["agenda"].type)
        if fullname.startswith("bot.") and fullname.endswith(".but"):
            return lambda call: _with_fields(call, call.type)
        return None


def _with_fields(call, value):
    value = get_proper_type(value)
    if not isinstance(value, Instance):
        return call.default_signature
    fields = {
        name: symbol.node.type
        for base in reversed(value.type.mro)
        if base.fullname.startswith("bot.")
        for name, symbol in base.names.items()
        if isinstance(symbol.node, Var) and symbol.node.type and not name.startswith(("_", "model_config"))
    }
    return call.default_signature.copy_modified(
        arg_types=list(fields.values()), arg_kinds=[ARG_NAMED_OPT] * len(fields), arg_names=list(fields)
    )


def plugin(_version):
    return ButPlugin
