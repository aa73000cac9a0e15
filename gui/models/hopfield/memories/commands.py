"""Window commands shared by the memory menus and views."""

from typing import Any

from msgspec.structs import replace

from core.document.edits import Edit, apply_edit
from core.hopfield.rules import Hebb, Rule
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import RandomizedEdit, UseRule
from core.parameters import get_parameters
from gui.shell.context import WindowContext
from gui.shell.session import Session
from gui.widgets.form_dialog import FormDialog


def apply_window_edit(window: WindowContext, edit: Edit[Any]) -> None:
    window.session.apply_edit(assign_draw_index(window, edit))


def assign_draw_index(window: WindowContext, edit: Edit[Any]) -> Edit[Any]:
    """Give a random `edit` a new `draw` index, so that each result differs."""
    if isinstance(edit, RandomizedEdit):
        edit = replace(edit, draw=window.property("draws") or 0)
        window.setProperty("draws", edit.draw + 1)
    return edit


def apply_learning_rule(session: Session, rule: Rule, should_run: bool = False) -> None:
    """Relearn with `rule`, then start playback if `should_run` or the clock was above 0."""
    document = session.get_document(HopfieldDocument)
    edit = UseRule(rule, document.units if rule == document.rule else None)
    if should_run or document.clock:
        session.apply_and_run(edit)
    else:
        session.apply_edit(edit)


def list_rule_parameter_paths(document: HopfieldDocument) -> list[str]:
    """Return the dotted paths of the rule's parameters. Those of Hebb's rule are conventions."""
    names = () if isinstance(document.rule, Hebb) else get_parameters(type(document.rule))
    return [f"rule.{name}" for name in names]


def open_rule_settings_dialog(window: WindowContext) -> None:
    def accept_settings(edited_document: HopfieldDocument) -> None:
        edit = UseRule(edited_document.rule, edited_document.units)
        apply_edit(edit, document)  # validate: the dialog displays any InputError
        window.session.apply_edit(edit)

    document = window.session.get_document(HopfieldDocument)
    if paths := list_rule_parameter_paths(document):
        FormDialog(window, document.rule.label, document, "Learn", accept_settings, paths)
    else:
        window.action_manager.trigger_action("conventions")
