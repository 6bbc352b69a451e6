"""Released names stay. To add one, add its line to public_surface.txt; never remove a line."""

import inspect
import re
from pathlib import Path

import click
import msgspec

import context_aware
from context_aware.cli.main import cli
from context_aware.mcp_server import model_tools

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python_names():
    for name in context_aware.__all__:
        kind = getattr(context_aware, name)
        yield name
        if issubclass(kind, msgspec.Struct):
            yield from (f"{name}.{field}" for field in kind.__struct_fields__)
        for member, value in inspect.getmembers(kind):
            if isinstance(value, property):
                yield f"{name}.{member}"
            elif inspect.isfunction(value) and (
                member[0] != "_" or (name, member) == ("Project", "__init__")
            ):
                parameters = [p for p in inspect.signature(value).parameters if p != "self"]
                yield f"{name}.{member}"
                yield from (f"{name}.{member}({each})" for each in parameters)


def command_names(group=cli, prefix=""):
    for name, command in group.commands.items():
        yield prefix + name
        options = (each for each in command.params if isinstance(each, click.Option))
        yield from (f"{prefix}{name} {flag}" for o in options for flag in o.opts + o.secondary_opts)
        if isinstance(command, click.Group):
            yield from command_names(command, f"{name} ")


def tool_names():
    for tool in (each.tool() for each in model_tools.TOOLS):
        yield from (f"mcp {tool.name}({each})" for each in tool.input_schema["properties"])


def surface():
    return sorted({*python_names(), *command_names(), *tool_names()})


def test_the_surface_is_as_promised():
    promised = Path(__file__).with_name("public_surface.txt").read_text("utf-8").splitlines()
    assert surface() == promised


def undocumented(text):
    """A command counts where code starts with all its words; a flag, if it is in code on the
    same line, which may be a table's row."""
    text = re.sub(r"(?m)^(?:\$ )?(context_aware .*)", r"`\1`", text.replace("\\\n", " "))
    lines = [re.findall(r"`(?:context_aware )?([^`]+)`", line) for line in text.splitlines()]

    def is_named(name, spans):
        command, _, flag = name.partition(" -")
        has_flag = not flag or f"-{flag}" in re.findall(r"[\w-]+", " ".join(spans))
        return has_flag and any(f"{span} ".startswith(f"{command} ") for span in spans)

    return [
        name
        for name in command_names()
        if not name.endswith(" --root")  # every command has it
        and not any(is_named(name, spans) for spans in lines)
    ]


def test_the_docs_name_every_command_with_its_flags():
    assert undocumented("\n".join(page.read_text("utf-8") for page in PAGES)) == []


def test_the_words_of_one_command_do_not_document_another():
    missing = undocumented("`notes add TEXT --format json`, `context`\n`query`\n`refs --budget`")
    assert {"context add", "query --budget", "notes add --on"} <= set(missing)
    assert not {"notes add", "notes add --format", "query", "refs --budget"} & set(missing)


def test_the_links_in_the_docs_lead_somewhere_and_the_readme_has_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([\w./-]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
