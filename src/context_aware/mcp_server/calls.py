"""What every tool has: its arguments as a typed value, and a schema made from that type."""

import inspect
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Self

import msgspec
from mcp.types import Tool, ToolAnnotations
from msgspec import Meta, Struct, json

from context_aware import Impact, Project, References, Reply, UsageError
from context_aware.model.results import Format

MAX_BUDGET = 20_000  # Claude Code cuts a reply at 25,000 tokens
# Codex and Gemini cut a reply at 40,000 bytes, so we advise no more than fits in those.
ADVISED_BUDGET = 8000

Budget = Annotated[int | None, Meta(description=f"Tokens, max {ADVISED_BUDGET}")]


class Call(Struct, kw_only=True, forbid_unknown_fields=True):
    """A subclass is a tool. Its name, docstring and fields are what the agent is told."""

    is_read_only: ClassVar[bool] = True
    is_open_world: ClassVar[bool] = False

    root: str = ""  # the instructions explain it, once for all tools

    def run(self, project: Project, format: Format) -> Reply | References | Impact | str:
        raise NotImplementedError

    @classmethod
    def tool(cls) -> Tool:
        schema = json.schema(cls)["$defs"][cls.__name__]
        properties = {name: _lean(each) for name, each in schema["properties"].items()}
        properties["root"] = properties.pop("root")  # last, as the least used
        required = {"required": schema["required"]} if schema.get("required") else {}
        return Tool(
            name=cls.__name__.lower(),
            description=" ".join((inspect.getdoc(cls) or "").split()),
            input_schema={"type": "object", "properties": properties, **required},
            annotations=ToolAnnotations(
                read_only_hint=cls.is_read_only,
                destructive_hint=not cls.is_read_only,
                idempotent_hint=True,
                open_world_hint=cls.is_open_world,
            ),
        )

    @classmethod
    def parse(cls, arguments: dict[str, Any]) -> Self:
        """Forgives what models often send: nulls, numbers as text, one id in place of a list."""
        given = {name: value for name, value in arguments.items() if value is not None}
        fields = msgspec.structs.fields(cls)
        for field in fields:
            if field.default_factory is list or field.type == list[str]:
                given |= {field.name: _as_list(given[field.name])} if field.name in given else {}
        try:
            call = msgspec.convert(given, cls, strict=False)
        except msgspec.ValidationError as error:
            names = ", ".join(field.name for field in fields)
            cause = str(error).replace("$.", "").removeprefix("Object ")[:200]
            for name, schema in cls.tool().input_schema["properties"].items():
                if "enum" in schema and str(error).endswith(f"`$.{name}`"):
                    raise UsageError(f"{cause}; give one of {', '.join(schema['enum'])}") from error
            raise UsageError(f"{cause}; {cls.__name__.lower()} takes {names}") from error
        if (getattr(call, "budget", None) or 0) > MAX_BUDGET:
            return msgspec.structs.replace(call, budget=MAX_BUDGET)
        return call


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """Without empty defaults, which cost tokens, and unions, which some clients refuse."""
    kept = {key: value for key, value in schema.items() if value or key != "default"}
    kept |= next(iter(kept.pop("anyOf", ())), {})
    return {"type": "string", **kept} if "enum" in kept else kept


def _as_list(value: object) -> object:
    if not isinstance(value, str):
        return value
    with suppress(msgspec.DecodeError, UnicodeError):
        return json.decode(value, type=list[str])
    return [value] if value else []
