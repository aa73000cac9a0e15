"""The base class of the galleries: a heading above a grid of cards, with keyboard navigation."""

from collections.abc import Sequence
from functools import partial
from typing import override

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractButton, QDialog, QGridLayout, QWidget

from gui.shell.context import WindowContext
from gui.teaching.gallery.cards import RETURN_KEYS, Card
from gui.widgets.factories import (
    ElidedLabel,
    create_button,
    create_column_layout,
    create_label,
    create_row_layout,
    create_scroll_area,
)
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import scale_length

MARGIN, SPACING = 12, 6


@guard_event_handlers
class GalleryDialog[C: Card](QDialog):
    """A subclass adds `cards` to `grid`, in `column_count` columns, and calls `open_gallery`."""

    def __init__(
        self,
        window: WindowContext,
        cards: Sequence[C],
        max_size: QSize,
        min_card_width: int,
        featured_card: Card | None = None,
    ) -> None:
        """`featured_card` spans the row above the grid."""
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self.cards, self.featured_card = window, cards, featured_card
        self.resize(
            min(window.width() - 24, scale_length(max_size.width())),
            min(window.height() - 24, scale_length(max_size.height())),
        )
        self.column_count = max(2, (self.width() - 40) // scale_length(min_card_width))
        self.grid = QGridLayout()
        self.grid.setContentsMargins(0, 0, 4, 0)  # margin beside the scroll bar
        self.grid.setHorizontalSpacing(10)
        self.grid.setVerticalSpacing(5)
        for column_index in range(self.column_count):
            self.grid.setColumnStretch(column_index, 1)
        featured_cards = [featured_card] if featured_card else []
        self.scroll_area = create_scroll_area(
            create_column_layout(*featured_cards, self.grid, None)
        )
        for key, dx, dy in (("Left", -1, 0), ("Right", 1, 0), ("Up", 0, -1), ("Down", 0, 1)):
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._move_focus, dx, dy))
        all_cards: list[Card] = [*featured_cards, *cards]
        for card in all_cards:
            card.action_requested.connect(self.trigger_action)

    def open_gallery(
        self, title: str, description: str, buttons: Sequence[QWidget], focus_index: int
    ) -> None:
        self.setWindowTitle(title)
        description_label = ElidedLabel("muted")
        description_label.setText(description)
        close_button = create_button("Close", "Back to the window", self.reject)
        heading = create_row_layout(
            create_label(title, "title"), 10, description_label, *buttons, close_button
        )
        heading.setStretchFactor(description_label, 1)
        self.setLayout(
            create_column_layout(heading, self.scroll_area, spacing=SPACING, margin=MARGIN)
        )
        content_height = self.grid.heightForWidth(self.width() - 2 * MARGIN)
        height = heading.sizeHint().height() + SPACING + content_height + 2 * MARGIN
        self.resize(self.width(), min(self.height(), height))
        self.open()
        self._focus_card(focus_index, 0)

    def trigger_action(self, action_id: str) -> None:
        self.accept()
        self._window.action_manager.trigger_action(action_id)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        button = self.focusWidget()
        if event.key() in RETURN_KEYS and isinstance(button, QAbstractButton):
            button.click()
        else:
            super().keyPressEvent(event)

    def _move_focus(self, dx: int, dy: int) -> None:
        """Up and Down pass through a card's buttons before they leave it."""
        focused = self.focusWidget()
        for card_index, card in enumerate(self.cards):
            if isinstance(focused, QAbstractButton) and focused in card.buttons:
                button_index = card.buttons.index(focused) + dy
                if dy and 0 <= button_index < len(card.buttons):
                    self._focus_card(card_index, button_index)
                elif 0 <= (target := card_index + dx + dy * self.column_count) < len(self.cards):
                    self._focus_card(target, button_index if dx else min(dy, 0))
                elif dy < 0 and self.featured_card:
                    self.featured_card.setFocus()
                    self.scroll_area.ensureWidgetVisible(self.featured_card)
                return
        self._focus_card(0, 0)

    def _focus_card(self, card_index: int, button_index: int) -> None:
        card = self.cards[card_index]
        card.buttons[min(button_index, len(card.buttons) - 1)].setFocus()
        self.scroll_area.ensureWidgetVisible(card)
