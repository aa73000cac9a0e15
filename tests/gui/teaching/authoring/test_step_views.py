from PySide6.QtCore import Qt


def test_canvas_can_replace_the_board_in_a_step(driver):
    driver.trigger_action("new-queens")
    driver.trigger_action("capture-canvas")
    editor = driver.session.lesson_editor
    for view_id in ("canvas", "board"):
        driver.select_tab(view_id)
        assert view_id in editor.step.show
        assert driver.window.panel_area.get_view(view_id).isVisible()
    driver.session.update_selection(selected=(63,))
    driver.wait_for_idle()
    driver.press_key(Qt.Key.Key_F2)
    assert driver.canvas.isVisible() and "canvas" in editor.step.show
