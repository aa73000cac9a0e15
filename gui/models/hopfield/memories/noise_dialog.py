"""The dialog that asks for noise as a percentage or as a number of flips."""

from collections.abc import Callable
from typing import override

from core.models.hopfield.cues import AddNoise, NoiseAmount
from core.parameters import with_values
from gui.shell.context import WindowContext
from gui.widgets.form_dialog import FormDialog
from gui.widgets.forms import ParameterChanges


class NoiseDialog(FormDialog[NoiseAmount]):
    """Each field follows the other. The one that was typed last determines the edit."""

    def __init__(
        self, window: WindowContext, edit: AddNoise, on_accept: Callable[[AddNoise], object]
    ) -> None:
        self._size = window.session.document.size
        self._edit = edit if (edit.flips or 0) <= self._size else AddNoise()
        amount = self._edit.compute_amount(self._size)
        super().__init__(window, "Add noise", amount, "Add", lambda _: on_accept(self._edit))

    @override
    def _handle_changes(self, changes: ParameterChanges, gesture: object) -> None:
        amount, is_count = with_values(self.values, changes), [*changes][-1] == "flips"
        edit = AddNoise(flips=amount.flips) if is_count else AddNoise(amount.percent)
        self.values, self._edit = edit.compute_amount(self._size), edit
        self.form.display_values(self.values)
