import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from core.lessons.course import get_lecture_listing, list_built_in_lessons, list_lessons
from core.models.catalog import get_models
from gui.teaching.gallery.cards import THUMBNAIL_SIZE, get_thumbnail_path
from gui.teaching.gallery.gallery import LessonGallery
from gui.teaching.gallery.new_gallery import NewGallery
from gui.teaching.gallery.welcome import show_welcome_tab
from gui.widgets.form_dialog import FormDialog
from gui.widgets.theme import DARK, LIGHT, apply_theme, use_theme


def get_left_view_id(driver):
    return driver.window.panel_area.panels["left"].current_spec.id


def test_every_lesson_has_distinct_thumbnail_in_both_themes(qapp):
    for theme in (DARK, LIGHT):
        apply_theme(theme)
        paths = [get_thumbnail_path(listing.name) for listing in list_built_in_lessons()]
        assert all(QImage(path).size() == THUMBNAIL_SIZE for path in paths), "run `make pictures`"
        assert len({path.read_bytes() for path in paths}) == len(paths)


def test_gallery_lists_course_and_opens_lesson_by_keyboard(driver):
    driver.press_key(Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    gallery = driver.window.findChild(LessonGallery)
    driver.activate_window(gallery)
    assert [card.listing for card in gallery.cards] == list_lessons()
    assert all(card.height() >= card.heightForWidth(card.width()) for card in gallery.cards)
    expected = list_lessons()[gallery.column_count + 1]
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Return):
        driver.press_key(key)
    assert driver.session.player.lesson.title == expected.title


def open_new_gallery(driver):
    driver.click_widget("new-model-button")
    gallery = next(each for each in driver.window.findChildren(NewGallery) if each.isVisible())
    driver.activate_window(gallery)
    return gallery


def test_new_gallery_shows_every_model_and_preset_on_small_screen(driver):
    driver.window.resize(960, 540)
    gallery = open_new_gallery(driver)
    assert {card.model for card in gallery.cards} == set(get_models())
    assert gallery.scroll_area.verticalScrollBar().maximum() == 0
    for card in gallery.cards:
        assert len(card.buttons) >= len(card.model.presets)
        for button in set(card.buttons) - {card}:
            assert card.rect().contains(button.geometry())
            assert button.sizeHint().width() <= button.width(), button.text()
        for theme in (DARK, LIGHT):
            with use_theme(theme):
                assert QImage(get_thumbnail_path(card.thumbnail_name)).size() == THUMBNAIL_SIZE
    driver.click_widget("variant-new-noisy-ring")
    assert driver.document.title == "Noisy ring"
    open_new_gallery(driver)
    driver.click_widget("model-card-graded")
    assert driver.document.title == "Graded pair"


def test_new_gallery_works_by_keyboard(driver):
    gallery = open_new_gallery(driver)
    expected_path = {
        Qt.Key.Key_Down: gallery.cards[0].buttons[1],
        Qt.Key.Key_Up: gallery.cards[0].buttons[0],
        Qt.Key.Key_Right: gallery.cards[1].buttons[0],
        Qt.Key.Key_Tab: gallery.cards[1].buttons[1],
    }
    for key, button in expected_path.items():
        driver.press_key(key)
        assert button.hasFocus()
    for _ in gallery.cards[1].buttons[1:]:
        driver.press_key(Qt.Key.Key_Down)
    assert gallery.cards[1 + gallery.column_count].buttons[0].hasFocus()
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Return):
        driver.press_key(key)
    assert driver.document.rule == "oja"
    open_new_gallery(driver)
    driver.press_key(Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier)
    dialog = QApplication.activeModalWidget()
    assert isinstance(dialog, FormDialog)
    dialog.reject()


def test_learn_tab_is_shown_until_lesson_is_opened(create_driver):
    driver = create_driver()
    show_welcome_tab(driver.window)
    driver.click_neuron(0)
    assert (get_left_view_id(driver), driver.document.state[0]) == ("learn", -1)
    driver.click_widget("see-lessons")
    driver.click_widget(driver.window.findChild(LessonGallery).cards[2])
    assert driver.session.player.lesson.title == list_lessons()[2].title
    second_driver = create_driver()
    show_welcome_tab(second_driver.window)
    assert get_left_view_id(second_driver) != "learn"


@pytest.mark.parametrize(
    ("method", "name"), [("trigger_action", "new-three"), ("click_widget", "hide-learn")]
)
def test_learn_tab_closes_when_hidden_or_document_is_replaced(driver, method, name):
    show_welcome_tab(driver.window)
    driver.wait_for_update()
    assert get_left_view_id(driver) == "learn"
    getattr(driver, method)(name)
    assert get_left_view_id(driver) != "learn"


def test_lecture_is_above_the_course_and_its_outline_jumps_to_a_step(driver):
    driver.trigger_action("gallery")
    gallery = driver.window.findChild(LessonGallery)
    driver.activate_window(gallery)
    assert gallery.featured_card.geometry().bottom() < gallery.cards[0].geometry().top()
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Return):
        driver.press_key(key)
    assert driver.session.player.lesson.title == get_lecture_listing().title
    outline = driver.show_view("lesson").outline
    driver.click_widget(outline.viewport(), outline.visualItemRect(outline.item(3)).center())
    assert driver.session.player.step_index == 3 and not outline.isVisible()
    assert not driver.window.panel_area.get_view("timing-window").isVisible()
