"""Views of recall quality: error, crosstalk and the overlaps between keys."""

from typing import override

import numpy as np

from core.models.associator import descriptions, tables
from core.models.associator.document import AssociatorDocument
from core.models.catalog import create_circuit
from core.numbers import format_number
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.vector_table import VectorTableView
from gui.widgets.factories import create_column_layout, set_accessible_text
from gui.widgets.painting.geometry import truncate_name
from gui.widgets.plots.items import BarsItem, PlotItem, TextItem
from gui.widgets.plots.live_plot import LivePlot
from gui.widgets.theme import get_theme

MAX_LABELED_PAIRS = 4


class RecallErrorPlot(View):
    """One bar per learned pair: the distance from its value g to the recall W f of its key."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = LivePlot("learned pair", "|g − W f|", integer_x=True)
        set_accessible_text(
            self.plot, "Errors of the pairs", "How far each key's recall W f is from its value g"
        )
        self.setLayout(create_column_layout(self.plot))

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        document = self.session.get_document(AssociatorDocument)
        return document.memory, document.pins, document.readout

    @override
    def apply_style(self) -> None:
        self.plot.apply_style()

    @override
    def refresh_content(self) -> None:
        document, theme = self.session.get_document(AssociatorDocument), get_theme()
        errors = document.trial.pair_errors
        y_label = "|g − W f|" if document.readout.is_linear else "wrong cells"
        if self.plot.axis_labels["left"] != y_label:
            self.plot.set_labels("learned pair", y_label)
        self.headline = descriptions.summarize_pair_errors(document.trial)
        # The range covers a tenth of the values, so that a negligible error gets no tall bar.
        value_norms = document.memory.value_norms[: len(errors)]
        y_max = float(np.maximum(errors, 0.1 * value_norms).max(initial=0)) or 1.0
        y_max = y_max if document.readout.is_linear else max(y_max, 3)
        # Keep a range that still fits, since redrawing the axes costs more than the bars.
        if not 1.3 * y_max <= (top := self.plot.y_range[1]) <= 1.9 * y_max:
            top = 1.5 * y_max
        self.plot.set_range((0.4, max(len(errors), 1) + 0.6), (-0.04 * top, top))
        positions = np.arange(1.0, len(errors) + 1)
        items: list[PlotItem] = [
            BarsItem(positions[mask], errors[mask], 0.6, color)
            for mask, color in ((errors > 0, theme.warn), (errors == 0, theme.good))
            if mask.any()
        ]
        if len(errors) <= MAX_LABELED_PAIRS:
            for index, error in enumerate(errors.tolist()):
                name = truncate_name(document.memory.keys.names[document.memory.pairs[index].key])
                color = theme.warn if error else theme.good
                items.append(
                    TextItem(index + 1, error, f"{name}: {format_number(error, 3)}", color)
                )
        self.plot.set_items(
            items or [TextItem(1, 0.5, "No pair is learned yet", theme.muted, font_size=12)]
        )


class CrosstalkView(VectorTableView):
    _label_cache_key: object = None

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        document = self.session.get_document(AssociatorDocument)
        return (
            document.memory,
            document.pins,
            document.input_f,
            document.names,
            None if document.learning else document.clock,
        )

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(AssociatorDocument)
        rows = tables.build_crosstalk_rows(document)
        footer = "" if rows else "Learn a pair, and each recall is split up here."
        if self._label_cache_key != (
            label_cache_key := (document.names, create_circuit(document).post_indices)
        ):
            self._label_cache_key = label_cache_key
            self._output_labels = [
                document.get_neuron_name(i) for i in create_circuit(document).post_indices
            ]
        self.display_rows(rows, self._output_labels, footer)


class KeyOverlapView(VectorTableView):
    @override
    def get_dependencies(self) -> tuple[object, ...]:
        document = self.session.get_document(AssociatorDocument)
        return document.memory.keys, document.input_f

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(AssociatorDocument)
        keys = document.memory.keys
        column_labels = document.memory.keys.names[: tables.MAX_OVERLAP_KEYS]
        footer = f"Cosines between {keys.noun}s. Under Hebb's rule, 0 means no crosstalk."
        if len(column_labels) < len(keys.names):
            footer = (
                f"Cosines between the first {len(column_labels)} "
                f"of {len(keys.names):,} {keys.noun}s."
            )
        placeholder = f"Learn two pairs to see how their {keys.noun}s overlap."
        self.display_rows(
            tables.build_key_overlap_rows(document),
            column_labels,
            footer if column_labels else placeholder,
        )
