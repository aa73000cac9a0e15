"""The settings of an experiment, with its conventions folded away."""

from typing import cast

from PySide6.QtWidgets import QGridLayout, QWidget

from core.analysis.experiments.experiment import CONVENTION_NAMES, Experiment
from core.parameters import get_parameters
from gui.widgets.factories import (
    create_collapsible_section,
    create_column_layout,
    create_frame,
    create_label,
)
from gui.widgets.forms import ChangeCallback, ParameterForm


class ExperimentSettings(QWidget):
    def __init__(self, experiment: Experiment, on_change: ChangeCallback) -> None:
        super().__init__()
        names = get_parameters(type(experiment))
        main_names = [name for name in names if name not in CONVENTION_NAMES]
        convention_names = [name for name in CONVENTION_NAMES if name in names]
        self.form = ParameterForm(experiment, main_names, on_change)
        self.conventions_form = ParameterForm(experiment, convention_names, on_change)
        note = create_label("Theory is drawn only where it holds.", "muted", wrap=True)
        section = create_collapsible_section(
            "Conventions",
            create_frame(create_column_layout(self.conventions_form, note)),
            bool(experiment.changed_conventions),
        )
        self.setLayout(create_column_layout(self.form, section))
        for form in (self.form, self.conventions_form):
            cast(QGridLayout, form.layout()).setColumnStretch(1, 2)  # choice lists need more width

    def display_values(self, experiment: Experiment) -> None:
        unused_settings = experiment.unused_settings
        for form in (self.form, self.conventions_form):
            form.display_values(experiment)
            for name, control in form.controls.items():
                control.setEnabled(name not in unused_settings)
