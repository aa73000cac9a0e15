"""Action handlers that keep the settings of an edit from one use to the next."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from core.document.edits import Edit
from core.models.hopfield import cues
from gui.models.hopfield.memories import commands
from gui.shell.context import WindowContext
from gui.views.document_form import open_edit_dialog
lazy from gui.models.hopfield.memories.noise_dialog import NoiseDialog

# The last accepted edit of each type, per window. The Add noise and Mask actions repeat it.
_last_edits: WeakKeyDictionary[WindowContext, dict[type, Edit[Any]]] = WeakKeyDictionary()


def _get_last_edit(window: WindowContext, edit_type: type[Edit[Any]]) -> Edit[Any]:
    return _last_edits.setdefault(window, {}).setdefault(edit_type, edit_type())


def create_repeat_handler(edit_type: type[Edit[Any]]) -> Callable[[WindowContext], None]:
    return lambda window: commands.apply_window_edit(window, _get_last_edit(window, edit_type))


def create_dialog_handler(
    edit_type: type[Edit[Any]], title: str, accept_label: str
) -> Callable[[WindowContext], object]:
    def open_dialog(window: WindowContext) -> None:
        def prepare_edit(edit: Edit[Any]) -> Edit[Any]:
            _last_edits[window][edit_type] = edit
            return commands.assign_draw_index(window, edit)

        edit = _get_last_edit(window, edit_type)
        open_edit_dialog(window, window.session, title, edit, accept_label, prepare_edit)

    return open_dialog


def open_noise_dialog(window: WindowContext) -> None:
    def accept_edit(edit: cues.AddNoise) -> None:
        _last_edits[window][cues.AddNoise] = edit
        commands.apply_window_edit(window, edit)

    last_edit = _get_last_edit(window, cues.AddNoise)
    assert isinstance(last_edit, cues.AddNoise)
    NoiseDialog(window, last_edit, accept_edit)
