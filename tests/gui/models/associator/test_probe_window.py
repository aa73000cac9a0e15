from PySide6.QtWidgets import QApplication


def test_typed_pairs_are_recalled_in_both_directions(driver):
    driver.trigger_action("new-associator")
    field = driver.find_control("Type a pair")
    for text in ("101010 -> 1100", "111000 -> 1010", "11 -> 10"):
        driver.enter_text(text, field)
    assert field.text() == "11 -> 10" and "this key has 2" in field.error_message
    driver.show_view("associator-recall")
    driver.click_widget(driver.find_control("readout.is_bidirectional"))
    driver.enter_text("101010", driver.find_control("Type a key"))
    driver.finish_playback()
    assert driver.banner_text == "Settled on A → A′ exactly"
    assert driver.show_view("bam-energy").headline == "E = −6"
    driver.trigger_action("back")
    assert "W f = (4, 2, −2, −4)" in driver.show_view("arithmetic").text


def test_digit_is_recalled_after_noise_and_painting(driver):
    driver.trigger_action("new-digits")
    stage = driver.show_view("layer-pictures")
    view, digit = stage.content, driver.document.memory.keys.vectors[2]
    driver.click_widget(view, view.pair_tiles[2][1].center())
    driver.show_view("associator-recall")
    driver.enter_text("3", driver.find_control("Flip cells"))
    driver.finish_playback()
    assert (driver.document.input_f != digit).sum() == 3
    assert stage.banner.text() == "Recalled 2 exactly"
    noisy = driver.document.input_f
    driver.drag_mouse(view, view.get_cell_rect(0, 10).center(), view.get_cell_rect(0, 14).center())
    assert (driver.document.input_f[10:15] == -noisy[10]).all()
    assert driver.session.selection.neuron == 14
    driver.trigger_action("undo")
    assert (driver.document.input_f == noisy).all()
    driver.window.grab()
    assert driver.errors == []


def test_pasted_key_keeps_picture_view(driver):
    driver.trigger_action("new-digits")
    QApplication.clipboard().setText(" ".join(["1", "-1"] * 15))
    driver.trigger_action("paste")
    assert driver.document.input_f[:2].tolist() == [1, -1]
    assert driver.window.panel_area.panels["stage"].current_spec.id == "layer-pictures"
