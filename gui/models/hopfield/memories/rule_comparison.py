"""View that compares recall of one cue under each rule. Clicking a tile runs its rule."""

from collections import deque
from functools import partial
from typing import override

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy

from core.document.circuit import StyledText
from core.hopfield.rules import Bounded, Decaying, Rule
from core.models.hopfield import stability_report
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import get_display_shape
from core.models.hopfield.rule_trials import RuleOutcome, RuleTrialCache
from core.numbers import format_count
from gui.models.hopfield.memories.commands import apply_learning_rule
from gui.models.hopfield.memories.paused_view import PausedStageView
from gui.shell.session import Session
from gui.widgets.factories import create_column_layout, create_label, set_accessible_text
from gui.widgets.guard import guard_event_handlers
from gui.widgets.images import create_mask_image
from gui.widgets.theme import get_background_tint, get_color, get_pen, get_theme, scale_length
from gui.widgets.thumbnails import (
    CaptionedImage,
    create_thumbnail,
    downsample_cells,
    draw_captioned_image,
    fill_rounded_rect,
)

COLUMN_COUNT = 4
THUMBNAIL_SIZE = 256
_WORD_WRAP_FLAGS = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
HINT = "Where the cue ends under each rule; wrong cells are orange. Click a rule to watch it run."


@guard_event_handlers
class RuleTile(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.figure: CaptionedImage | None = None
        self.is_current, self.unavailable_reason = False, ""

    def display_figure(self, figure: CaptionedImage, tooltip: str) -> None:
        self.figure = figure
        set_accessible_text(self, ". ".join(line.text for line in figure.caption), tooltip)
        self.update()

    @override
    def paintEvent(self, event: QEvent) -> None:
        with QPainter(self) as painter:
            self.paint_widget(painter)

    def paint_widget(self, painter: QPainter) -> None:
        theme, rect = get_theme(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.is_current or (self.underMouse() and self.isEnabled()):
            fill_rounded_rect(
                painter,
                rect,
                get_background_tint(theme.accent) if self.is_current else theme.well,
                9,
            )
        if self.hasFocus():
            painter.setPen(get_pen(theme.accent))
            painter.drawRoundedRect(rect, 9, 9)
        if self.figure:
            content_rect = rect.adjusted(
                scale_length(8), scale_length(8), -scale_length(8), -scale_length(4)
            )
            image_rect = draw_captioned_image(painter, content_rect, self.figure, 3)
            painter.drawText(
                image_rect.adjusted(8, 0, -8, 0), _WORD_WRAP_FLAGS, self.unavailable_reason
            )


class RuleComparisonView(PausedStageView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # Exclude the palimpsest rules: they forget by design, so their recall is not comparable.
        rules = [
            r for r in stability_report.get_rule_choices() if not isinstance(r, Bounded | Decaying)
        ]
        self.cue_tile = RuleTile()
        self.tiles: dict[Rule, RuleTile] = {rule: RuleTile() for rule in rules}
        self.cue_tile.setEnabled(False)
        self._trial_cache = RuleTrialCache()
        self._results: deque[RuleOutcome] = deque()  # appended to by the worker thread
        grid = QGridLayout()
        grid.setSpacing(4)
        for index, tile in enumerate([self.cue_tile, *self.tiles.values()]):
            grid.addWidget(tile, *divmod(index, COLUMN_COUNT))
        for rule, tile in self.tiles.items():
            tile.setCursor(Qt.CursorShape.PointingHandCursor)
            tile.clicked.connect(partial(self._select_rule, rule))
        hint = create_label(HINT, "muted", wrap=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        main_layout = create_column_layout(grid, hint)
        main_layout.setStretch(0, 1)
        self.setLayout(main_layout)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        document = self.session.get_document(HopfieldDocument)
        return (
            document.network,
            document.initial_state,
            document.schedule,
            document.memory_names,
            document.shape,
        )

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(HopfieldDocument)
        shape = get_display_shape(document)
        names = document.memory_names
        cue = document.initial_state
        memory_index, sign = stability_report.find_nearest_memory(document, to_cue=True)
        self._target_pattern = sign * document.patterns[memory_index]
        self._placeholder_image = create_mask_image(
            downsample_cells(cue, shape, THUMBNAIL_SIZE) != 0, get_color(get_theme().border, 0.5)
        )
        name = names[memory_index] if sign > 0 else f"the inverse of {names[memory_index]}"
        error_count_text = format_count(int(np.count_nonzero(cue != self._target_pattern)), "cell")
        caption_lines = [
            StyledText(text, "muted")
            for text in (f"nearest to {name}", f"{error_count_text} wrong")
        ]
        figure = CaptionedImage(
            create_thumbnail(cue, shape, THUMBNAIL_SIZE), [StyledText("The cue"), *caption_lines]
        )
        self.cue_tile.display_figure(figure, "The state that each run starts from")
        for rule_choice, tile in self.tiles.items():
            tile.is_current = (
                stability_report.get_configured_rule(document, rule_choice) == document.rule
            )
            self._display_placeholder(
                rule_choice, stability_report.get_rule_error(document, rule_choice)
            )
        if self.task:
            self.task.cancel()
        self._results = deque()
        enabled_rules = [rule for rule, tile in self.tiles.items() if tile.isEnabled()]
        # Use a worker thread: on a large network, one learning call exceeds a frame.
        job = self._trial_cache.compare_rules(document, enabled_rules, self._results.append)
        self.task = self.session.start_thread_job(job, lambda _: None, "Trying the rules")

    def _display_placeholder(self, rule: Rule, unavailable_reason: str) -> None:
        status_line = StyledText(
            "cannot be used here" if unavailable_reason else "learning…", "muted"
        )
        figure = CaptionedImage(
            self._placeholder_image,
            [StyledText(stability_report.get_rule_title(rule)), status_line],
        )
        self.tiles[rule].unavailable_reason = unavailable_reason
        self.tiles[rule].setEnabled(not unavailable_reason)
        self.tiles[rule].display_figure(figure, unavailable_reason or rule.help)

    @override
    def sync_with_session(self) -> None:
        super().sync_with_session()
        while self._results:
            rule, result = self._results.popleft()
            if isinstance(result, str):
                self._display_placeholder(rule, result)
            else:
                self._display_trial(self.session.get_document(HopfieldDocument), rule, result)

    def _display_trial(
        self, document: HopfieldDocument, rule: Rule, trial: stability_report.RuleTrialResult
    ) -> None:
        error_mask = trial.final_state != self._target_pattern
        verdict = trial.verdict.format_description(document.memory_names)
        caption = [
            StyledText(stability_report.get_rule_title(rule)),
            StyledText(verdict.partition(", nearest")[0], "warn" if error_mask.any() else "good"),
            StyledText(trial.stability_text, "muted"),
        ]
        figure = CaptionedImage(
            create_thumbnail(
                trial.final_state, get_display_shape(document), THUMBNAIL_SIZE, error_mask
            ),
            caption,
        )
        self.tiles[rule].display_figure(figure, f"{verdict}\n{rule.equation}\n{rule.help}")

    def _select_rule(self, rule_choice: Rule) -> None:
        self.context.show_canvas()
        apply_learning_rule(
            self.session,
            stability_report.get_configured_rule(
                self.session.get_document(HopfieldDocument), rule_choice
            ),
            should_run=True,
        )
