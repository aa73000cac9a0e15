"""Comparison of the three learning rules' errors on the same pairs."""

from typing import override

import numpy as np

from core.arrays import Floats
from core.models.associator.document import AssociatorDocument
from core.models.associator.memory import DELTA_PAIR_LIMIT, EQUATIONS, LINEAR_RULES, RULE_TITLES
from core.numbers import format_number
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.settings import RuleButtons
from gui.widgets.factories import create_column_layout, create_row_layout, set_accessible_text
from gui.widgets.plots.items import CurveItem, TextItem
from gui.widgets.plots.live_plot import LivePlot
from gui.widgets.theme import get_series_color, get_theme

# Element count of the keys plus their overlap matrix above which a worker thread compares them.
MAX_GUI_THREAD_ELEMENTS = 10_000


class AssociatorRuleComparisonView(View):
    """Plots the delta rule's RMS error per pass against the Hebb and pseudo-inverse errors."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = LivePlot("passes through all pairs", "RMS error", integer_x=True)
        set_accessible_text(
            self.plot, "Errors", "How far each rule's recall of the pairs is from their values"
        )
        tooltips = {rule: f"Use this rule: {EQUATIONS[rule]}" for rule in LINEAR_RULES}
        self.rule_buttons = RuleButtons(session, "memory.rule", tooltips, "quiet")
        self.setLayout(
            create_column_layout(
                self.plot, create_row_layout(*self.rule_buttons.values(), spacing=2), spacing=2
            )
        )

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return (self.session.get_document(AssociatorDocument).memory,)

    @override
    def apply_style(self) -> None:
        self.plot.apply_style()
        for index, button in enumerate(self.rule_buttons.values()):
            button.setStyleSheet(f"color: {get_series_color(index)}; font-weight: bold")

    @override
    def refresh_content(self) -> None:
        self.rule_buttons.sync_checked_state()
        memory = self.session.get_document(AssociatorDocument).memory
        if self.task:
            self.task.cancel()
        if not memory.pairs:
            self._display_placeholder("Learn a pair to compare the rules")
        elif len(memory.pairs) > DELTA_PAIR_LIMIT.maximum:
            self._display_placeholder(f"The limit here is {DELTA_PAIR_LIMIT.maximum:,} pairs")
        elif memory.paired_keys.size + len(memory.pairs) ** 2 <= MAX_GUI_THREAD_ELEMENTS:
            self.start_job(memory.compare_rules(), self._display_errors)
        else:
            self._display_placeholder("Comparing…")
            self.task = self.session.start_thread_job(memory.compare_rules(), self._display_errors)

    def _display_placeholder(self, message: str) -> None:
        for rule, button in self.rule_buttons.items():
            button.setText(f"{RULE_TITLES[rule]}\n–")
        self.plot.set_range((0, 1), (0, 1))
        self.plot.set_items([TextItem(0.5, 0.5, message, get_theme().muted, (0.5, 0.5), 12)])

    def _display_errors(self, errors: Floats) -> None:
        for index, (rule, button) in enumerate(self.rule_buttons.items()):
            button.setText(f"{RULE_TITLES[rule]}\n{format_number(errors[index, -1], 3)}")
        y_max = float(errors.max()) or 1.0
        self.plot.set_range((0, errors.shape[1] - 1), (-0.06 * y_max, 1.08 * y_max))
        passes = np.arange(float(errors.shape[1]))
        self.plot.set_items(
            CurveItem(passes, y, get_series_color(rule_index), dashed=rule_index < 2)
            for rule_index, y in enumerate(errors)
        )
