"""The layout of a student's sheet, a worked solution and a marking key."""

import re
import textwrap
from collections.abc import Sequence

from PySide6.QtCore import QLineF

from core.jobs import Job
from core.lessons.exercises.class_set import ClassSet
from core.lessons.exercises.sheet import Exercise, ExerciseBlock, ExercisePart, ExerciseTable
from core.numbers import format_count
from gui.teaching.export.exercises import pages
from gui.teaching.export.exercises.diagram import DIAGRAM_WIDTH, create_diagram_block
from gui.teaching.export.exercises.pages import Alignment, Page, PageBlock, PageFlow, TextStyle

BLANK_CELL_WIDTH, BLANK_CELL_HEIGHT = 62, 34  # 16 mm and 9 mm
_WORKING_HEIGHT = 84  # of the space for an answer that has no table
_BODY, _MUTED = TextStyle(), TextStyle(11, color=pages.MUTED_INK)
_KEY_FONT_SIZE = 10
_KEY_TITLE = "Marking key · not for students"


def layout_sheet(
    exercise: Exercise, header: str = "", name: str = "", number: int | None = None
) -> list[Page]:
    """The unsolved sheet. `number` is its position in a class set, counted from 1."""
    width = pages.get_content_size().width()
    label = f"Sheet {number}" if number else ""
    running_text = " · ".join(filter(None, (label, name))) or exercise.title
    flow = PageFlow(_create_ruled_block(pages.create_text_block(running_text, _MUTED, width)))
    title = _create_title_block(header, exercise.title, width - DIAGRAM_WIDTH - 20)
    name_block = _create_name_block(name, label)
    flow.add_block(_create_ruled_block(pages.join_blocks(title, name_block, width - DIAGRAM_WIDTH)))
    _add_statement(flow, exercise)
    for part_number, part in enumerate(exercise.parts, 1):
        question = _create_question_block(part_number, part)
        tables = [block for block in part.answer if isinstance(block, ExerciseTable)]
        if tables:
            flow.add_table(_create_table_rows(tables[0], width, is_blank=True), question)
        else:
            flow.add_block(
                pages.stack_blocks([question, pages.create_space_block(_WORKING_HEIGHT)])
            )
    if number and len(flow.pages) % 2:  # In duplex printing, no two students share a leaf.
        flow.start_page()
        flow.add_block(pages.create_text_block("Space for your working", _MUTED, width))
    return flow.finish_pages(exercise.title)


def layout_solution(exercise: Exercise, subtitle: str) -> list[Page]:
    width = pages.get_content_size().width()
    flow = PageFlow(_create_ruled_block(pages.create_text_block(subtitle, _MUTED, width)))
    flow.add_block(_create_ruled_block(_create_title_block(subtitle, exercise.title, width)))
    _add_statement(flow, exercise)
    for part_number, part in enumerate(exercise.parts, 1):
        first, *others = part.answer
        question = _create_question_block(part_number, part)
        if isinstance(first, ExerciseTable):
            flow.add_table(_create_table_rows(first, width), question)
        else:
            flow.add_block(pages.stack_blocks([question, _create_block(first, width)], 6))
        for block in others:
            flow.add_block(_create_block(block, width), 3 if isinstance(block, str) else 8)
    return flow.finish_pages(exercise.title)


def layout_key(class_set: ClassSet, rows: Sequence[Sequence[str]]) -> Job[list[Page]]:
    """`rows` are the marking key's header, then one row for each sheet."""
    width = pages.get_content_size().width()
    flow = PageFlow(pages.create_text_block(_KEY_TITLE, TextStyle(13, is_bold=True), width))
    summary = f"{format_count(len(class_set.names), 'sheet')}. To make the same problems again:"
    command = " \\\n".join(textwrap.wrap(class_set.command, 105, break_on_hyphens=False))
    notes = [pages.create_text_block(text, _MUTED, width) for text in (summary, command)]
    title = _create_title_block(class_set.settings.header, _KEY_TITLE, width)
    flow.add_block(pages.stack_blocks([title, pages.stack_blocks(notes)], 4))
    natural_widths = [0.0] * len(rows[0])
    for row in rows[1:]:
        row_widths = pages.measure_columns([rows[0], row], _KEY_FONT_SIZE)
        natural_widths = list(map(max, natural_widths, row_widths, strict=True))
        yield 0.0
    widths = pages.fit_columns([min(natural_widths[0], 120), *natural_widths[1:]], width)
    widths[0] += min(60, width - sum(widths))
    widths = [column_width * width / sum(widths) for column_width in widths]
    styles = [TextStyle(_KEY_FONT_SIZE, is_bold=column == 0) for column in range(len(widths))]
    if class_set.settings.exercise == "hopfield":  # aligns the columns of the upper triangle
        styles[1] = styles[1]._replace(alignment=Alignment.AlignRight)
    header_styles = [TextStyle(_KEY_FONT_SIZE, is_bold=True)] * len(widths)
    header = pages.create_table_row(rows[0], widths, header_styles, is_shaded=True)
    flow.add_block(header)
    for index, row in enumerate(rows[1:]):
        flow.add_row(pages.create_table_row(row, widths, styles), header)
        yield index / len(rows)
    return flow.finish_pages(_KEY_TITLE)


def _create_title_block(header: str, title: str, width: float) -> PageBlock:
    texts = ((header, _BODY), (title, TextStyle(20, is_bold=True)))
    return pages.stack_blocks(
        [pages.create_text_block(text, style, width) for text, style in texts if text], 2
    )


def _create_name_block(name: str, label: str) -> PageBlock:
    if name:
        text = pages.create_text_block(
            name, TextStyle(15, True, alignment=Alignment.AlignRight), DIAGRAM_WIDTH
        )
    else:
        line = QLineF(42, 24, DIAGRAM_WIDTH, 24)
        prompt = [pages.create_space_block(10), pages.create_text_block("Name", _BODY, 50)]
        rule = PageBlock(26, lambda painter: pages.draw_rule(painter, line))
        text = pages.join_blocks(pages.stack_blocks(prompt), rule, 0)
    label_style = _MUTED._replace(alignment=Alignment.AlignRight)
    return pages.stack_blocks([text, pages.create_text_block(label, label_style, DIAGRAM_WIDTH)], 3)


def _create_ruled_block(block: PageBlock) -> PageBlock:
    line = QLineF(0, 6, pages.get_content_size().width(), 6)
    return pages.stack_blocks(
        [block, PageBlock(10, lambda painter: pages.draw_rule(painter, line))]
    )


def _add_statement(flow: PageFlow, exercise: Exercise) -> None:
    """The diagram goes beside as many of the leading blocks as fit there, at least the first."""
    width = pages.get_content_size().width()
    column_width = width - DIAGRAM_WIDTH - 16
    beside_count = 1
    for block in exercise.statement[1:4]:
        if isinstance(block, ExerciseTable) and sum(_measure_table(block, 13)) > column_width:
            break
        beside_count += 1
    column = [_create_block(block, column_width) for block in exercise.statement[:beside_count]]
    diagram = create_diagram_block(exercise.diagram)
    flow.add_block(
        pages.join_blocks(pages.stack_blocks(column, 10), diagram, width - DIAGRAM_WIDTH)
    )
    for block in exercise.statement[beside_count:]:
        flow.add_block(_create_block(block, width))


def _create_question_block(number: int, part: ExercisePart) -> PageBlock:
    style, width = TextStyle(is_bold=True), pages.get_content_size().width()
    question = pages.create_text_block(_join_equations(f"{number}. {part.question}"), style, width)
    return pages.stack_blocks([pages.create_space_block(8), question])


def _join_equations(text: str) -> str:
    """Prevent line breaks inside a relation, or inside a product of subscripted symbols."""
    return re.sub(r" (?=[=<>])|(?<=[=<>]) |(?<=[ᵢⱼ½γΣ]) (?=\S*[ᵢⱼΣ])", "\xa0", text)


def _create_block(block: ExerciseBlock, width: float) -> PageBlock:
    if isinstance(block, str):
        return pages.create_text_block(_join_equations(block), _BODY, width)
    return pages.stack_blocks(_create_table_rows(block, width))


def _measure_table(table: ExerciseTable, font_size: float) -> list[float]:
    widths = pages.measure_columns([table.header, *table.rows], font_size)
    return [max(width, 2.7 * font_size) for width in widths]


def _create_table_rows(
    table: ExerciseTable, width: float, is_blank: bool = False
) -> list[PageBlock]:
    """The header's block, then one for each row. A blank table's size reveals no answer."""
    if is_blank:
        given_count = table.given_column_count
        blanks = [""] * (len(table.header) - given_count)
        table = table._replace(rows=[[*row[:given_count], *blanks] for row in table.rows])
    font_size = 13
    while (
        table.wide_column is None
        and font_size > 8
        and sum(_measure_table(table, font_size)) > width
    ):
        font_size -= 1
    widths = _measure_table(table, font_size)
    if is_blank:
        paddings = [0.0] * given_count
        paddings += (max(0, BLANK_CELL_WIDTH - each) for each in widths[given_count:])
        scale = min(1, max(0, width - sum(widths)) / max(1, sum(paddings)))
        widths = [each + scale * padding for each, padding in zip(widths, paddings, strict=True)]
    if table.wide_column is not None:
        widths[table.wide_column] = width
    widths = pages.fit_columns(widths, width)
    styles = [TextStyle(font_size, alignment=Alignment.AlignCenter)] * len(widths)
    header_styles = [style._replace(is_bold=True) for style in styles]
    if table.wide_column is not None:
        styles[table.wide_column] = TextStyle(font_size, alignment=Alignment.AlignVCenter)
    min_height = BLANK_CELL_HEIGHT if is_blank else 0
    return [
        pages.create_table_row(table.header, widths, header_styles, is_shaded=True),
        *(pages.create_table_row(row, widths, styles, min_height) for row in table.rows),
    ]
