import shutil

from PIL import Image
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from core.document.edits import SetWeight
from core.files.hebb import save_document
from core.jobs import run_job
from core.lessons.authoring import steps
from core.lessons.reader import read_lesson
from core.lessons.schema import FactCheck, RunCommand, StepCommand
from core.lessons.writer import save_lesson
from core.models.hopfield.presets import create_network
from gui.app.startup import open_window
from gui.shell.files import dialogs
from gui.teaching.authoring.sections import QuestionSection
from gui.teaching.authoring.step_list import ROW_HEIGHT
from gui.teaching.export.figure_layout import ALL_PANELS, compose_figure
from gui.teaching.lessons.slide import SlideView, paint_slide
from gui.widgets.rendering.figures import create_save_job
from tests.gui.driver import delay_worker_threads
from tests.gui.modal import answer_dialogs

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def type_text(driver, text):
    QTest.keyClicks(QApplication.focusWidget(), text)
    driver.wait_for_update()


def get_panel(driver):
    return driver.window.panel_area.get_view("step")


def choose_menu_item(driver, button, text):
    button.menu().aboutToShow.emit()
    next(action for action in button.menu().actions() if action.text() == text).trigger()
    driver.wait_for_update()


def pick_fact(driver, name):
    picker = QApplication.activeModalWidget()
    [item] = picker.tree.findItems(name, Qt.MatchFlag.MatchExactly)
    picker.tree.scrollToItem(item)
    driver.click_widget(picker.tree.viewport(), picker.tree.visualItemRect(item).center())
    driver.click_widget(picker.accept_button)
    driver.activate_window(driver.window)


def list_titles(driver):
    return [step.title for step in driver.session.workspace.lesson_editor.lesson.steps]


def get_row_position(step_list, row):
    return QPoint(60, round(row * ROW_HEIGHT) - step_list.verticalOffset())


def test_lesson_is_built_tried_saved_and_played(create_driver, save_as):
    driver = create_driver((960, 540))
    driver.click_neuron(1)
    driver.trigger_action("capture-canvas")
    editor, panel = driver.session.lesson_editor, get_panel(driver)
    type_text(driver, "A vote")
    driver.press_key(Key.Key_Tab)
    type_text(driver, "v_2 is {+field:N9}")
    text_field = panel.binding.text_fields["text"]
    assert "No neuron is called “N9”" in text_field.error_label.text()
    driver.press_key(Key.Key_Z, CONTROL)
    type_text(driver, "v_2 is {+field:N2}")
    assert text_field.preview_label.text() == "v<sub>2</sub> is +2"
    choose_menu_item(driver, panel.views_button, "Weights")
    choose_menu_item(driver, panel.neurons_button, "N2")
    assert driver.window.panel_area.get_view("weights").isVisible()
    assert driver.session.highlighted_neurons == (1,)

    driver.click_widget("record-button")
    driver.click_widget("step-button")
    assert editor.step.play == (StepCommand(),)
    driver.press_key(Key.Key_Space)
    driver.finish_playback()
    driver.click_widget("stop-recording-button")
    assert editor.step.play == (RunCommand(),) and driver.document.state.tolist() == [1, -1, 1]
    choose_menu_item(driver, panel.add_button, "Question…")
    pick_fact(driver, "Energy")
    assert editor.step.question.choices == ("−3", "+1", "+3")

    driver.trigger_action("add-continuation")
    choose_menu_item(driver, panel.add_button, "Task")
    driver.click_neuron(0)
    driver.click_widget("record-button")
    pick_fact(driver, "State")
    assert editor.step.task.goal == (FactCheck(fact="state", equals="-++"),)
    assert editor.step.task.prompt == "Reach this goal: State = −++."
    driver.click_widget("try-lesson-button")
    driver.click_neuron(0)
    labels = driver.window.panel_area.get_view("lesson").findChildren(QLabel)
    assert any("Done." in label.text() for label in labels if label.isVisible())
    path = save_as("mine.toml")
    driver.press_key(Key.Key_S, CONTROL)
    driver.press_key(Key.Key_PageUp)
    driver.click_widget("edit-lesson-button")
    assert editor.step_index == 1 and driver.window.windowTitle().startswith("mine.toml")
    assert driver.session.workspace.list_unsaved_editors() == []
    assert not read_lesson(path).unfinished

    driver.trigger_action("close-lesson")
    assert driver.document.state.tolist() == [1, -1, 1] and not panel.isVisible()
    driver.window.document_manager.open_paths(driver.window.document_manager.recent.list_paths())
    driver.wait_for_update()
    assert driver.window.findChild(SlideView).isVisible()
    driver.press_key(Key.Key_PageDown)
    assert driver.session.player.step.question.answer == "−3" and driver.errors == []


def test_steps_are_copied_picked_reordered_and_deleted(driver, tmp_path, monkeypatch):
    driver.open_lesson("three-neurons")
    driver.click_widget("edit-lesson-button")
    editor, titles = driver.session.lesson_editor, list_titles(driver)
    assert editor.path is None and editor.lesson.title == "Three neurons (copy)"
    step_list = driver.window.findChild(QWidget, "step-list")
    start, end = get_row_position(step_list, 3.5), get_row_position(step_list, 0.1)
    driver.drag_mouse(step_list.viewport(), start, end)
    assert list_titles(driver)[:2] == [titles[3], titles[0]]
    assert driver.document.state.tolist() == [1, -1, 1] and editor.step.question
    driver.press_key(Key.Key_Delete)
    assert titles[3] not in list_titles(driver)
    for _ in range(2):
        driver.click_widget("undo-button")
    assert list_titles(driver) == titles and not editor.is_modified

    driver.trigger_action("add-lesson-steps")
    picker = QApplication.activeModalWidget()
    for row in (2, 1):
        picker.lesson_list.setCurrentRow(row)
        position = picker.step_list.visualItemRect(picker.step_list.item(1)).center()
        driver.click_widget(picker.step_list.viewport(), position)
    driver.click_widget(picker.accept_button)
    driver.activate_window(driver.window)
    assert len(editor.lesson.steps) == 7 and driver.document.__struct_config__.tag == "eyeblink"

    Image.new("RGB", (40, 30), "#00ff00").save(tmp_path / "green.png")
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [tmp_path / "green.png"])
    driver.trigger_action("add-picture-slide")
    driver.wait_for_idle()
    image = driver.window.findChild(SlideView).grab().toImage()
    assert image.pixelColor(image.rect().center()).name() == "#00ff00"
    driver.window.document_manager.create_document(lambda: editor.lesson.steps[0].start, "Building")
    driver.wait_for_update()
    assert len(editor.lesson.steps) == 9 and driver.canvas.isVisible() and driver.errors == []


def test_presentation_starts_from_the_editor_and_returns_to_it(driver):
    driver.trigger_action("capture-canvas")
    editor = driver.session.lesson_editor
    editor.insert_steps((steps.create_slide("picture", "Unfinished"),))
    editor.select_step(1)
    driver.trigger_action("present")
    assert driver.session.player.step_index == 1 and len(driver.session.player.lesson.steps) == 2
    assert "step 3" in driver.window.notifications.texts[0]
    driver.trigger_action("present")
    assert driver.session.lesson_editor is editor and get_panel(driver).isVisible()
    editor.select_step(2)
    driver.trigger_action("present")
    assert not driver.session.is_presenting and "no picture yet" in driver.errors[0]


def test_unfinished_lesson_survives_a_crash_and_reopens(driver, create_driver, tmp_path, save_as):
    directory = tmp_path / "home" / "recovery"
    driver.trigger_action("new-lesson")
    type_text(driver, "Mine")
    choose_menu_item(driver, get_panel(driver).add_button, "Equation")
    type_text(driver, r"\frac{")
    assert get_panel(driver).binding.text_fields["equation"].error_label.isVisible()
    driver.wait_until(lambda: any("frac{" in p.read_text() for p in directory.glob("[!.]*.toml")))
    snapshot = shutil.copytree(directory, tmp_path / "snapshot")
    with answer_dialogs("Cancel") as questions:
        assert not driver.window.close()
    assert "“Mine” has changes" in questions[0] and driver.window.close()
    shutil.copytree(snapshot, directory, dirs_exist_ok=True)

    driver = create_driver()
    driver.window.recovery.offer_recovery()
    driver.wait_for_update()
    driver.click_button("Restore")
    assert get_panel(driver).binding.text_fields["equation"].box.toPlainText() == r"\frac{"
    path = save_as("mine.toml")
    driver.trigger_action("save")
    driver.wait_until(lambda: not any(directory.iterdir()))
    save_lesson(steps.create_lesson("Changed elsewhere"), path)
    with answer_dialogs("Replace"):
        driver.trigger_action("save")
    driver.trigger_action("close-lesson")
    driver.window.document_manager.open_paths([path])
    driver.wait_for_update()
    assert driver.session.lesson_editor.lesson.title == "Mine" and driver.errors == []

    window = open_window(tmp_path / "other", [path], None)
    window.session.flush_pending_work()
    assert window.session.lesson_editor.path == path
    window.close()
    window.deleteLater()


def test_views_are_recorded_and_edits_of_a_trial_stay_out_of_the_lesson(driver):
    driver.trigger_action("capture-canvas")
    editor, area = driver.session.lesson_editor, driver.window.panel_area
    choose_menu_item(driver, get_panel(driver).views_button, "Landscape")
    assert editor.step.show[0].startswith("landscape")
    driver.select_tab("weights")
    choose_menu_item(
        driver, get_panel(driver).views_button, f"{area.specs['state-space'].title} (large)"
    )
    driver.click_widget(area.get_view("state-space").cube_button)
    assert editor.step.show == ("weights", "state-space:cube")
    driver.click_widget("undo-button")
    assert editor.step.show == ("weights", "state-space:levels")
    driver.click_widget("undo-button")
    assert editor.step.show == ("weights",) and driver.canvas.isVisible()
    driver.trigger_action("try-lesson")
    driver.apply_edits(SetWeight(0, 1, 5))
    for action_id in ("edit-lesson", "try-lesson"):
        driver.trigger_action(action_id)
        assert driver.session.circuit.get_weight(0, 1) == 1
    assert len(driver.session.workspace.list_unsaved_editors()) == 2


def test_marked_answer_follows_its_choice(driver):
    driver.trigger_action("capture-canvas")
    editor, panel = driver.session.lesson_editor, get_panel(driver)
    choose_menu_item(driver, panel.add_button, "Question…")
    driver.click_button("Write my own choices")
    driver.activate_window(driver.window)
    section = panel.findChild(QuestionSection)
    driver.click_widget(
        section.answer_buttons[1], QPoint(7, section.answer_buttons[1].height() // 2)
    )
    section.choice_boxes[1].setFocus()
    section.choice_boxes[1].selectAll()
    for character in "Yes, twice":  # It passes through the text of the first choice.
        type_text(driver, character)
    driver.click_widget("add-choice")
    type_text(driver, "No")
    assert editor.step.question.choices == ("Yes", "Yes, twice", "No")
    assert editor.step.question.answer == "Yes, twice" and editor.playable_lesson is editor.lesson


def test_small_editor_records_a_missing_solution_and_has_room_for_views(create_driver):
    driver = create_driver((960, 540))
    driver.trigger_action("capture-canvas")
    editor, panel = driver.session.lesson_editor, get_panel(driver)
    choose_menu_item(driver, panel.views_button, "Energy")
    energy_panel = driver.window.panel_area.panels["top"]
    assert energy_panel.width() >= 240 and energy_panel.is_highlighted
    choose_menu_item(driver, panel.add_button, "Reveal line by line")
    choose_menu_item(driver, panel.add_button, "Task")
    driver.click_widget(panel.record_button)  # stops before any move
    driver.click_button("● Record solution")
    driver.click_neuron(0)
    assert editor.step.reveal and editor.step.task.solution and not editor.step.play


def test_presenting_a_slide_gives_no_button_the_focus(driver):
    driver.trigger_action("new-lesson")
    driver.trigger_action("present")
    driver.activate_window(driver.window)
    assert driver.session.slide and not isinstance(driver.window.focusWidget(), QAbstractButton)


def test_slide_title_is_markup(qapp):
    def paint_title(markup):
        image = QImage(320, 180, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            paint_slide(painter, QRectF(image.rect()), steps.create_slide("text", markup))
        return image

    assert paint_title("w_ij") == paint_title("w_{ij}") != paint_title(r"w\_ij")


def test_document_opened_during_trial_is_announced(driver, tmp_path):
    save_document(create_network(5), tmp_path / "five.hebb")
    driver.trigger_action("new-lesson")
    driver.trigger_action("try-lesson")
    notices = []
    driver.session.notification_posted.connect(notices.append)
    driver.window.document_manager.open_paths([tmp_path / "five.hebb"])
    driver.wait_for_update()
    assert driver.session.lesson_editor and driver.session.user_playback.editor.document.size == 5
    assert [notice.text for notice in notices] == ["Close the lesson editor to see “five.hebb”."]


def test_figure_of_editor_omits_private_notes(driver, tmp_path):
    driver.trigger_action("new-lesson")
    for path, text in (("text", "PUBLIC"), ("notes", "PRIVATE")):
        driver.session.lesson_editor.set_field(path, text, "typing")
    driver.session.request_frame()
    driver.wait_for_update()
    for subject in (ALL_PANELS, "step"):
        with compose_figure(driver.window.panel_area, subject) as figure:
            run_job(create_save_job(figure, tmp_path / "figure.svg"))
        svg = (tmp_path / "figure.svg").read_text("utf-8")
        assert "PUBLIC" in svg and "PRIVATE" not in svg
    assert get_panel(driver).binding.text_fields["notes"].box.viewport().isVisible()


def test_slide_offers_no_action_on_hidden_network(driver):
    actions = driver.window.action_manager.actions
    action_ids = ("export-run", "export-trace", "export-weights", "export-memories")
    action_ids += ("add-noise", "layout-grid", "zoom-in")
    driver.trigger_action("new-lesson")
    assert [name for name in action_ids if actions[name].isVisible()] == []
    driver.trigger_action("add-canvas")
    assert all(actions[name].isVisible() for name in action_ids)


def test_notes_are_hidden_while_presentation_is_prepared(driver):
    driver.trigger_action("new-lesson")
    driver.trigger_action("add-canvas")
    driver.session.lesson_editor.set_field("notes", "PRIVATE", "typing")
    driver.session.request_frame()
    driver.wait_for_update()
    box, visible_flags = get_panel(driver).binding.text_fields["notes"].box, []

    def record_visibility():
        if driver.session.is_presenting and driver.session.lesson_editor:
            visible_flags.append(box.isVisible())

    driver.session.changed.connect(record_visibility)
    with delay_worker_threads(lambda: 0.2):
        driver.trigger_action("present")
    assert visible_flags and not any(visible_flags)
    driver.trigger_action("present")
    assert box.isVisible()
