"""Export of a lesson as 16:9 vector slides. A result gets a page of its own."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QBuffer, QIODevice, QPoint, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter, QPainterStateGuard, QPdfWriter

from core.files.disk import replace_file
from core.jobs import Job, scale_progress
from core.lessons.markup import render_html
from core.lessons.player import LessonPlayer
from core.lessons.schema import Lesson, LessonQuestion
from gui.shell.registry import Feature, ViewSpec
from gui.teaching.export.figure_layout import HEADING_HEIGHT, draw_heading
from gui.teaching.export.lesson_scenes import RecordedView, Scene, SceneRecorder, record_scenes
from gui.teaching.export.recorder import with_fixed_theme
from gui.teaching.lessons.equation import FONT_SIZE, create_equation_renderers
from gui.teaching.lessons.slide import create_text_document, draw_text_document, paint_slide
from gui.widgets.rendering.figures import create_draw_job, create_pdf_writer, set_page_size
from gui.widgets.theme import get_brush, get_font, get_pen, get_theme

PAGE_INCHES = QSizeF(40 / 3, 7.5)
# Page coordinates.
PAGE = QRectF(0, 0, 1280, 720)
TITLE_AREA, FOOTER_AREA = QRectF(44, 28, 1192, 56), QRectF(44, 682, 1192, 24)
TEXT_AREA, VIEW_AREA = QRectF(44, 100, 360, 572), QRectF(432, 100, 804, 572)
TITLE_FONT_SIZE, TEXT_FONT_SIZE = 36, 22
VIEW_SCALE = 1.2  # page units per logical pixel of a view
SUBJECT_WIDTH, CELL_GAP, CELL_PADDING = 410, 12, 10


@with_fixed_theme
def write_slide_deck(features: Feature, player: LessonPlayer, path: Path) -> Job[None]:
    """Write the lesson of `player` to `path` as a PDF. `player` itself is not changed."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = create_pdf_writer(buffer, player.lesson.title)
    set_page_size(writer, PAGE_INCHES)
    with replace_file(path) as temporary_path:
        with QPainter(writer) as painter:
            deck = _SlideDeck(player.lesson, writer, painter)
            yield from record_scenes(features, player, _layout_views, deck.write_page)
        temporary_path.write_bytes(buffer.data().data())


def _compute_cells(view_count: int) -> list[QRectF]:
    """Return the frame of each view: the subject, and a column with the others."""
    if view_count <= 1:
        return [VIEW_AREA] * view_count
    column = VIEW_AREA.adjusted(SUBJECT_WIDTH + CELL_GAP, 0, 0, 0)
    row_pitch = (column.height() + CELL_GAP) / (view_count - 1)
    column.setHeight(row_pitch - CELL_GAP)
    subject_cell = QRectF(VIEW_AREA.topLeft(), QSizeF(SUBJECT_WIDTH, VIEW_AREA.height()))
    return [subject_cell, *(column.translated(0, row * row_pitch) for row in range(view_count - 1))]


def _get_content_rect(cell: QRectF) -> QRectF:
    return cell.adjusted(CELL_PADDING, CELL_PADDING / 2, -CELL_PADDING, -CELL_PADDING)


def _layout_views(specs: Sequence[ViewSpec]) -> list[tuple[ViewSpec, QSize]]:
    sizes = (_get_content_rect(cell).size() / VIEW_SCALE for cell in _compute_cells(len(specs)))
    return [
        (spec, QSize(round(size.width()), max(160, round(size.height()) - HEADING_HEIGHT)))
        for spec, size in zip(specs, sizes, strict=True)
    ]


class _SlideDeck:
    def __init__(self, lesson: Lesson, writer: QPdfWriter, painter: QPainter) -> None:
        self._lesson, self._writer, self._painter = lesson, writer, painter
        self._has_page = False
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(*[writer.width() / PAGE.width()] * 2)

    def write_page(self, recorder: SceneRecorder, scene: Scene) -> Job[None]:
        """Add a page for the end of `scene`, and first one for its start if that is the problem."""
        step = scene.step
        is_picture = recorder.session.circuit.grid_shape is not None
        if scene.kind == "play" and step.play and not step.question and (is_picture or step.reveal):
            equation = step.equation.partition("\n")[0] if step.reveal else step.equation
            opening = replace(step, equation=equation, after="", task=None)
            yield from self._draw_page(recorder, scene._replace(step=opening))
        yield from recorder.finish_scene()
        yield from self._draw_page(recorder, scene)

    def _draw_page(self, recorder: SceneRecorder, scene: Scene) -> Job[None]:
        if self._has_page:
            self._writer.newPage()
        self._has_page, painter = True, self._painter
        painter.fillRect(PAGE.adjusted(0, 0, 2, 2), get_theme().card)
        self._draw_footer(scene.step_index)
        if scene.step.slide:
            paint_slide(painter, PAGE, scene.step)
            return
        title = f"<b>{render_html(scene.step.title)}</b>"
        _draw_column(painter, TITLE_AREA, TITLE_FONT_SIZE, title)
        text, activity = f"<p>{render_html(scene.step.text)}</p>", _render_activity(scene)
        _draw_column(painter, TEXT_AREA, TEXT_FONT_SIZE, text, scene.step.equation, activity)
        for view, cell in zip(recorder.views, _compute_cells(len(recorder.views)), strict=True):
            yield (progress := recorder.progress)
            yield from scale_progress(_draw_view(painter, view, cell), progress, progress)
        yield recorder.progress

    def _draw_footer(self, step_index: int) -> None:
        painter = self._painter
        painter.setFont(get_font(14))
        painter.setPen(get_theme().muted)
        title = painter.fontMetrics().elidedText(
            " ".join(self._lesson.title.split()),
            Qt.TextElideMode.ElideRight,
            round(FOOTER_AREA.width()) - 160,
        )
        painter.drawText(FOOTER_AREA, Qt.AlignmentFlag.AlignLeft, title)
        position = f"{step_index + 1} of {len(self._lesson.steps)}"
        painter.drawText(FOOTER_AREA, Qt.AlignmentFlag.AlignRight, position)


def _render_activity(scene: Scene) -> str:
    """Return the HTML of the question, the answer, the task or its solution."""
    step, theme, blocks = scene.step, get_theme(), []
    if step.question and scene.kind != "solution":
        blocks.append(_render_question(step.question, is_answered=scene.kind == "play"))
    if step.after and scene.kind == "play":
        blocks.append(f"<p>{render_html(step.after)}</p>")
    if step.task and scene.kind != "question":
        blocks.append(_render_prompt("Your turn", step.task.prompt))
    if scene.kind == "solution":
        explanation = render_html(scene.solution_explanation)
        blocks.append(f"<p style='color:{theme.good}'><b>One solution.</b> {explanation}</p>")
    return "".join(blocks)


def _render_prompt(heading: str, prompt: str) -> str:
    return f"<p><b style='color:{get_theme().accent}'>{heading}</b><br>{render_html(prompt)}</p>"


def _render_question(question: LessonQuestion, is_answered: bool) -> str:
    theme, prompt = get_theme(), _render_prompt("Predict", question.prompt)
    rows = [
        (f"<b style='color:{theme.muted}'>{number})</b>", render_html(choice))
        for number, choice in enumerate(question.choices, start=1)
    ]
    if not is_answered:
        cells = "".join(f"<tr><td>{number}&emsp;</td><td>{text}</td></tr>" for number, text in rows)
        return f"{prompt}<table cellspacing=0 cellpadding=3>{cells}</table>"
    answer = f"<p style='color:{theme.good}'><b>✓ {render_html(question.answer)}</b></p>"
    return f"{prompt}{answer}<p>{render_html(question.reason)}</p>"


def _draw_column(
    painter: QPainter, area: QRectF, font_size: int, head: str, latex: str = "", tail: str = ""
) -> None:
    """Draw the HTML `head`, the equations and the HTML `tail`, scaled down until they fit."""
    renderers, gap = create_equation_renderers(latex), font_size / 2
    line_sizes = [renderer.viewBoxF().size() for renderer in renderers]
    max_line_width, scale = max([1, *(size.width() for size in line_sizes)]), 1.0
    while True:
        width = area.width() / scale
        documents = [
            create_text_document(body, get_theme().plain, font_size, width) for body in (head, tail)
        ]
        zoom = min(1.15 * font_size / FONT_SIZE, (width - 2 * gap) / max_line_width)
        box_height = sum(size.height() * zoom + gap for size in line_sizes) + gap * bool(renderers)
        head_height = documents[0].size().height() + gap * bool(renderers or tail)
        tail_top = head_height + box_height + 1.5 * gap * bool(renderers)
        height = tail_top + documents[1].size().height() * bool(tail)
        if height * scale <= area.height():
            break
        scale *= min(0.96, (area.height() / (height * scale)) ** 0.5)
    painter.save()
    painter.translate(area.topLeft())
    painter.scale(scale, scale)
    draw_text_document(painter, documents[0], QPointF())
    draw_text_document(painter, documents[1], QPointF(0, tail_top))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(get_brush(get_theme().well))
    painter.drawRoundedRect(QRectF(0, head_height, width, box_height), 10, 10)
    y = head_height + gap
    for renderer, size in zip(renderers, line_sizes, strict=True):
        position = QPointF((width - size.width() * zoom) / 2, y)
        renderer.render(painter, QRectF(position, size * zoom))
        y += size.height() * zoom + gap
    painter.restore()


def _draw_view(painter: QPainter, recorded: RecordedView, cell: QRectF) -> Job[None]:
    theme, widget, content = get_theme(), recorded.widget, _get_content_rect(cell)
    if not (recorded.is_concealed or recorded.view.isVisible()):
        return
    painter.setPen(get_pen(theme.border))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(cell, 12, 12)
    if recorded.is_concealed:
        painter.setFont(get_font(17))
        painter.setPen(theme.muted)
        text = f"{recorded.spec.title}:\nhidden until you have made your prediction"
        painter.drawText(content, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
    else:
        size = QSizeF(widget.size() + QSize(0, HEADING_HEIGHT))
        scale = min(content.width() / size.width(), content.height() / size.height())
        position, title = QPoint(0, HEADING_HEIGHT), recorded.spec.title
        with QPainterStateGuard(painter):
            painter.translate(content.center().x() - scale * size.width() / 2, content.top())
            painter.scale(scale, scale)
            draw_heading(painter, position, widget.width(), title, recorded.view.headline)
            yield from create_draw_job(painter, widget, position)
