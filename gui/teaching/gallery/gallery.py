"""Dialog that lists all lessons by chapter, in course order."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import QSize

from core.lessons.course import CHAPTERS, get_lecture_listing, list_lessons
from gui.shell.context import WindowContext
from gui.teaching.gallery.cards import LectureCard, LessonCard
from gui.teaching.gallery.dialog import GalleryDialog
from gui.widgets.factories import create_button, create_label
from gui.widgets.theme import get_series_color

MAX_SIZE, MIN_CARD_WIDTH = QSize(1360, 820), 190


class LessonGallery(GalleryDialog[LessonCard]):
    def __init__(self, window: WindowContext) -> None:
        cards, lecture_card = [*map(LessonCard, list_lessons())], LectureCard(get_lecture_listing())
        super().__init__(window, cards, MAX_SIZE, MIN_CARD_WIDTH, lecture_card)
        self._populate_grid()
        buttons = [
            create_button(text, tooltip, partial(self.trigger_action, action_id))
            for text, tooltip, action_id in (
                ("Build your own", "Start a lesson in the editor", "new-lesson"),
                ("Open your own…", "Open a lesson that you wrote", "open"),
            )
        ]
        player = window.session.player
        title = player.lesson.title if player else ""
        current_index = next(
            (index for index, card in enumerate(self.cards) if card.listing.title == title), 0
        )
        description = "One story, from a single synapse to today's networks. Start anywhere."
        self.open_gallery("The course", description, buttons, current_index)

    def _populate_grid(self) -> None:
        """Lay out the cards, with a chapter heading spanning each chapter's cards in every row."""
        grid_cells = [
            (*divmod(index, self.column_count), card) for index, card in enumerate(self.cards)
        ]
        for (row_index, chapter), group in groupby(
            grid_cells, lambda grid_cell: (grid_cell[0], grid_cell[2].listing.chapter)
        ):
            cells = list(group)
            chapter_label = create_label(chapter.upper(), "eyebrow")
            color = get_series_color(list(CHAPTERS).index(chapter))
            chapter_label.setStyleSheet(
                f"border: none; border-bottom: 2px solid {color}; padding-top: 5px"
            )
            chapter_label.setIndent(0)
            self.grid.addWidget(chapter_label, 2 * row_index, cells[0][1], 1, len(cells))
            for _, column_index, card in cells:
                self.grid.addWidget(card, 2 * row_index + 1, column_index)
