"""Dialog with a card for each model, which lists the actions that create its documents."""

from collections.abc import Sequence
from functools import partial
from typing import Any, override

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QAbstractButton

from core.document.model_spec import ModelSpec
from core.models.catalog import get_models
from gui.shell.context import NewEntry, WindowContext
from gui.teaching.gallery.cards import PADDING, Card
from gui.teaching.gallery.dialog import GalleryDialog
from gui.widgets.factories import create_button
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import scale_length

MAX_SIZE, MIN_CARD_WIDTH = QSize(1060, 820), 176
VARIANT_HEIGHT = 21


def _describe_entry(entry: NewEntry) -> str:
    keys = " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in entry.keys)
    return f"{entry.tooltip} ({keys})" if keys else entry.tooltip


@guard_event_handlers
class ModelCard(Card):
    """A click opens the first entry. Several entries get a button each, instead of a summary."""

    def __init__(self, model: ModelSpec[Any], entries: Sequence[NewEntry]) -> None:
        first, has_variants = entries[0], len(entries) > 1
        title, summary = model.document_type.model_name, "" if has_variants else first.tooltip
        super().__init__(first.id, model.thumbnail or model.tag, title, summary)
        self.model = model
        self.setObjectName(f"model-card-{model.tag}")
        self._variant_buttons = [*map(self._create_variant_button, entries)] if has_variants else []
        if has_variants:
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _create_variant_button(self, entry: NewEntry) -> QAbstractButton:
        request_action = partial(self.action_requested.emit, entry.id)
        button = create_button(entry.text, _describe_entry(entry), request_action, "variant")
        button.setObjectName(f"variant-{entry.id}")
        button.setParent(self)
        return button

    @property
    @override
    def buttons(self) -> Sequence[QAbstractButton]:
        return self._variant_buttons or [self]

    def _get_variant_top(self, width: int, index: int) -> int:
        title_rect = self.compute_content_rects(width)[1]
        return title_rect.bottom() + scale_length(3) + index * scale_length(VARIANT_HEIGHT)

    @override
    def heightForWidth(self, width: int) -> int:
        if not self._variant_buttons:
            return super().heightForWidth(width)
        return self._get_variant_top(width, len(self._variant_buttons)) + scale_length(5)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        left = scale_length(PADDING - 5)  # the style sheet pads the text by 5
        for index, button in enumerate(self._variant_buttons):
            top = self._get_variant_top(self.width(), index)
            button.setGeometry(left, top, self.width() - 2 * left, scale_length(VARIANT_HEIGHT))


class NewGallery(GalleryDialog[ModelCard]):
    def __init__(self, window: WindowContext) -> None:
        models = {model.document_type: model for model in get_models()}
        entries_by_type = window.action_manager.list_new_entries()
        cards = [ModelCard(models[key], entries) for key, entries in entries_by_type.items()]
        super().__init__(window, cards, MAX_SIZE, MIN_CARD_WIDTH)
        self.grid.setVerticalSpacing(8)
        for index, card in enumerate(cards):
            self.grid.addWidget(card, *divmod(index, self.column_count))
        for entries in entries_by_type.values():
            for entry in entries:
                for key in entry.keys:  # a modal dialog blocks the window's shortcuts
                    QShortcut(key, self).activated.connect(partial(self.trigger_action, entry.id))
        self.open_gallery("New", "Pick a model, or one of its examples.", [], 0)
