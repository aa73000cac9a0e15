"""Generates lesson-reference.md from the registries in the code. Run by `make pictures`."""

import inspect
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from core.document.document import Document
from core.document.facts import Fact
from core.lessons.facts import COMMON_FACTS
from core.lessons.reader import COMMON_COMMANDS
from core.models import catalog
from core.parameters import get_parameters
from gui.app.features import FEATURES

OUTPUT_PATH = Path(__file__).with_name("lesson-reference.md")


def _format_docstring(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").split())


def _render_list(heading: str, rows: list[tuple[str, str]]) -> Iterator[str]:
    if rows:
        yield f"\n**{heading}**\n"
        yield from (f"- {name}: {description}" for name, description in sorted(rows))


def _describe_command(struct_type: type[msgspec.Struct]) -> tuple[str, str]:
    fields = [
        field.name if field.required else f"[{field.name}]"
        for field in msgspec.structs.fields(struct_type)
    ]
    name = struct_type.__struct_config__.tag
    return f"`{name}` {', '.join(fields)}".strip(), _format_docstring(struct_type)


def _describe_view(view_id: str, title: str) -> str:
    return f"`{view_id}`" if view_id == title.lower() else f"`{view_id}` ({title})"


def _render_section(
    title: str,
    model: type[Document],
    commands: Sequence[type[msgspec.Struct]],
    model_facts: Sequence[Fact],
) -> Iterator[str]:
    yield f"\n## {title}"
    yield from _render_list("Moves", [_describe_command(command) for command in commands])
    facts = [(f"`{fact.usage}`", _format_docstring(fact.getter)) for fact in model_facts]
    yield from _render_list("Facts", facts)
    inherited = get_parameters(Document) if model is not Document else {}
    if declared := [f"`{name}`" for name in get_parameters(model) if name not in inherited]:
        yield f"\nParameters for `set`: {', '.join(declared)}."


def render_page() -> str:
    lines = [
        "# Lesson reference\n",
        'A move is written `{ do = "set-weight", post = "N1", pre = "N2", value = -1 }`; fields in',
        "brackets can be left out. A fact is written `field:N2`.",
        "[Writing lessons](lessons.md) has the format.",
        *_render_section("Every model", Document, COMMON_COMMANDS, COMMON_FACTS),
    ]
    for model in sorted(catalog.get_models(), key=lambda m: m.document_type.model_name.lower()):
        title = f'{model.document_type.model_name} (`model = "{model.tag}"`)'
        lines += _render_section(title, model.document_type, model.edits, model.facts)
    lines.append("\n## Views")
    views = (_describe_view(view.id, view.title) for view in FEATURES.views)
    lines.append(f"\nA view's id is its tab's title, except as shown: {', '.join(sorted(views))}.")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    OUTPUT_PATH.write_text(render_page(), "utf-8")
