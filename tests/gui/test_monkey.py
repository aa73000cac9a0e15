"""Random input to a real window, with idle pauses and slow edits.

For a long run: MONKEY_ACTIONS=100000 MONKEY_SEED=4 pytest -k monkey. The seed fixes the random
numbers but not the timing of frames, so a failure prints the last actions. With -rP, a pass prints
the number of actions in each model and mode, and of saved files of each kind.
"""

import json
import os
import random
import re
import time
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QWidget,
)
from shiboken6 import isValid

from core.document.editor import MAX_UNDO_BYTES
from core.files import hebb
from core.models.catalog import get_model
from core.models.hopfield.document import HopfieldDocument
from gui.shell import dispatcher
from gui.shell.files import dialogs
from gui.shell.view import View
from tests.gui.driver import delay_worker_threads

FIRST_SEED = int(os.environ.get("MONKEY_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + 4)
ACTIONS_PER_SEED = int(os.environ.get("MONKEY_ACTIONS", 400)) // len(SEEDS)
SLOW_EDIT_PROBABILITY, IDLE_PAUSE_PROBABILITY = 0.2, 0.1
IDLE_TIMEOUT_SECONDS = 0.6  # Longer than the canvas's animations; playback may never end.
Key, Modifier, Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
KEYS = [Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Return, Key.Key_Escape]
KEYS += [Key.Key_Tab, Key.Key_Space, Key.Key_Delete, Key.Key_PageDown, Key.Key_1, Key.Key_F2]
TEXTS = ["0", "1", "2", "-1", "0,5", "7", "12", "0.001", "abc", "nan", "1e999", "", "<b>x", "1e12"]
# These would end the test, or change the desktop of whoever runs it.
EXCLUDED_ACTION_IDS = ("quit", "install-menu-entry", "remove-menu-entry")
# These actions replace the model or are slow, so they get a low weight.
RARE_ACTION_PREFIXES = ("new-", "lesson-", "experiment-", "export-", "dark-theme", "present")
# Each model, the lesson editor and each export also take turns, so that a long run reaches all.
ROTATED_ACTION_PREFIXES = ("new-", "export-")


class Monkey:
    def __init__(self, driver, seed):
        self.driver, self.window, self.session = driver, driver.window, driver.session
        self.rng, self.delay_rng = random.Random(seed), random.Random(seed)
        self.log, self.coverage, self.rotation_counts = [], Counter(), Counter()
        self.editor, self.oldest_revision, self.oldest_data = None, 0, b""
        self.is_energy_check_due = False
        self.session.changed.connect(self.check_energy)
        self.session.notification_posted.connect(self.count_saved_file)

    def count_saved_file(self, notification):
        if match := re.match(r"Saved .*?(\w+\.\w+)", notification.text):
            self.coverage[f"file {match[1]}"] += 1

    def count_mode(self):
        session = self.session
        self.coverage[f"model {get_model(session.document).tag}"] += 1
        modes = {
            "lesson": session.player,
            "lesson-editor": session.lesson_editor,
            "presentation": session.is_presenting,
        }
        self.coverage.update(f"mode {name}" for name, is_active in modes.items() if is_active)

    def draw_worker_delay(self):
        is_slow = self.delay_rng.random() < SLOW_EDIT_PROBABILITY
        return (
            dispatcher.BLOCKING_TIMEOUT_SECONDS * self.delay_rng.uniform(1.5, 5) if is_slow else 0
        )

    def perform_action(self):
        weights = {
            self.trigger_action: 6, self.click_button: 6, self.click_mouse: 6, self.drag_mouse: 3,
            self.scroll_wheel: 1, self.press_key: 3, self.enter_text: 3,
            self.trigger_least_used_action: 0.4,
        }  # fmt: skip
        (action,) = self.rng.choices(list(weights), list(weights.values()))
        self.count_mode()
        self.log.append((action.__name__, action()))
        self.is_energy_check_due = True
        self.driver.pause(self.rng.choice([0, 0, 0.02, 0.05]))
        if self.rng.random() < IDLE_PAUSE_PROBABILITY:
            self.pause_until_idle()
        self.driver.assert_views_are_current()
        if not self.driver.has_pending_frame:
            self.check_energy()
        if self.rng.random() < 0.1:
            self.close_popups()

    def pause_until_idle(self):
        deadline = time.monotonic() + IDLE_TIMEOUT_SECONDS
        self.driver.wait_until(
            lambda: not self.driver.has_pending_frame or time.monotonic() > deadline, per_frame=True
        )
        self.log.append(("pause_until_idle", not self.driver.has_pending_frame))

    def close_popups(self):
        for widget in QApplication.topLevelWidgets():
            if widget.isVisible() and widget is not self.window and widget.parent() is not None:
                widget.reject() if isinstance(widget, QDialog) else widget.close()
        self.window.activateWindow()

    def exit_nested_loop(self):
        """A button's menu and a message box block the monkey in event loops of their own."""
        if menu := QApplication.activePopupWidget():
            menu.close()
        elif isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            self.delay_rng.choice(box.buttons()).click()

    # Targets

    def list_available_actions(self):
        actions = self.window.action_manager.actions.values()
        return [action for action in actions if action.isEnabled() and action.isVisible()]

    def choose_widget(self, widget_class):
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        self.top = top  # PySide disowns the children of a popup whose wrapper is dropped.
        candidates = [w for w in top.findChildren(widget_class) if w.isVisible() and w.isEnabled()]
        return self.rng.choice(candidates) if candidates else top

    def choose_target(self):
        """A widget and a position in it: mostly in a view, often on a neuron or a synapse."""
        canvas, modal = self.driver.canvas, QApplication.activeModalWidget()
        if canvas.isVisible() and not modal and self.rng.random() < 0.4:
            # The canvas may be a frame behind the session; a user aims at what it shows.
            scene = canvas.scene
            a, b = (self.rng.randrange(scene.snapshot.circuit.document.size) for _ in range(2))
            position = self.rng.choice([scene.get_neuron_center(a), scene.get_label_position(a, b)])
            return canvas, position + QPointF(0, self.rng.choice([0, 0, canvas.camera.scale]))
        widget = self.choose_widget(self.rng.choice([View, QWidget]))
        position = self.choose_position(widget).toPoint()
        child = widget.childAt(position) or widget
        return child, QPointF(child.mapFrom(widget, position))

    def choose_position(self, widget):
        return QPointF(self.rng.random() * widget.width(), self.rng.random() * widget.height())

    # Actions. Each returns a description for the log.

    def trigger_action(self):
        actions = self.list_available_actions()
        weights = [0.12 if a.objectName().startswith(RARE_ACTION_PREFIXES) else 1 for a in actions]
        (action,) = self.rng.choices(actions, weights)
        if action.objectName() not in EXCLUDED_ACTION_IDS and not QApplication.activeModalWidget():
            action.trigger()
        return action.objectName()

    def trigger_least_used_action(self):
        """Trigger an action of `ROTATED_ACTION_PREFIXES`, and accept its dialog if it has one."""
        self.close_popups()
        actions = {action.objectName(): action for action in self.list_available_actions()}
        names = [name for name in actions if name.startswith(ROTATED_ACTION_PREFIXES)]
        self.rng.shuffle(names)
        name = min(names, key=self.rotation_counts.__getitem__)
        self.rotation_counts[name] += 1
        actions[name].trigger()
        if dialog := QApplication.activeModalWidget():
            self.pause_until_idle()  # A preview enables the primary button.
            for button in dialog.findChildren(QPushButton) if isValid(dialog) else ():
                if button.property("role") == "primary":
                    QTest.mouseClick(button, Button.LeftButton)
                    break
        return name

    def click_button(self):
        button = self.choose_widget(QAbstractButton)
        name = button.accessibleName()
        QTest.mouseClick(button, Button.LeftButton)
        return name

    def click_mouse(self):
        widget, position = self.choose_target()
        button = self.rng.choice([Button.LeftButton] * 6 + [Button.RightButton])
        modifiers = self.rng.choice([Modifier.NoModifier] * 4 + [Modifier.ShiftModifier])
        send_click = self.rng.choice([QTest.mouseClick] * 5 + [QTest.mouseDClick])
        send_mouse_move(widget, position, Button.NoButton)
        send_click(widget, button, modifiers, position.toPoint())
        return type(widget).__name__, position

    def drag_mouse(self):
        widget, position = self.choose_target()
        QTest.mousePress(widget, Button.LeftButton, Modifier.NoModifier, position.toPoint())
        for _ in range(3):
            if isValid(widget):  # The event loop may have deleted it.
                position = self.choose_position(widget)
                send_mouse_move(widget, position, Button.LeftButton)
                self.driver.pause(0.01)
        if self.rng.random() < 0.2:  # Keyboard input in the middle of a drag.
            self.log.append(self.rng.choice([self.press_key, self.trigger_action])())
        if isValid(widget):
            QTest.mouseRelease(widget, Button.LeftButton, Modifier.NoModifier, position.toPoint())
        return type(widget).__name__

    def scroll_wheel(self):
        widget, position = self.choose_target()
        angle_delta = QPoint(0, self.rng.choice([-720, -120, 120, 1200]))
        event = QWheelEvent(
            position, position, QPoint(), angle_delta,
            Button.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False,
        )  # fmt: skip
        QApplication.sendEvent(widget, event)
        return type(widget).__name__

    def press_key(self):
        choices = [Modifier.NoModifier] * 4 + [Modifier.ShiftModifier, Modifier.ControlModifier]
        key, modifiers = self.rng.choice(KEYS), self.rng.choice(choices)
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifiers)
        return key, modifiers

    def enter_text(self):
        field, text = QApplication.focusWidget(), self.rng.choice(TEXTS)
        field = field if isinstance(field, QLineEdit) else self.choose_widget(QLineEdit)
        name = field.accessibleName()
        if isinstance(field, QLineEdit):
            field.setFocus()
            field.selectAll()
            QTest.keyClicks(field, text)
            QTest.keyClick(field, Key.Key_Return)
        return name, text

    # Invariants

    def check_energy(self):
        """Once per action, compare the displayed energy with the formula on the full matrix."""
        if self.session.refresh_pacer.deferred_group:
            return  # A side panel skips this frame; the check stays due for a later one.
        is_due, self.is_energy_check_due = self.is_energy_check_due, False
        document, panel_area = self.session.document, self.window.panel_area
        if not (is_due and isinstance(document, HopfieldDocument) and document.size <= 1024):
            return
        is_shown = "energy" in [spec.id for spec in panel_area.list_visible_specs()]
        if document.network.has_weights and is_shown and panel_area.get_view("energy").isVisible():
            x = document.state if document.units == "bipolar" else (document.state + 1) // 2
            w, theta = document.network.weights(), document.network.thresholds
            text = panel_area.get_view("energy").headline.rpartition("E = ")[2].replace(",", "")
            tolerance = 1e-9 + 1e-12 * (np.abs(w).sum() + np.abs(theta).sum())
            assert float(text.replace("−", "-")) == pytest.approx(
                -x @ w @ x / 2 + theta @ x, rel=1e-4, abs=tolerance
            )

    def check_undo(self):
        """Undo reaches the editor's first document, unless the history exceeded UNDO_BYTES."""
        editor = self.session.user_playback.editor
        oldest = editor.undo_stack[0] if editor.undo_stack else editor
        if editor is not self.editor and not editor.undo_stack:
            self.record_oldest_entry(editor, oldest)
        elif editor is self.editor and oldest.revision != self.oldest_revision:
            assert sum(entry.byte_count for entry in editor.undo_stack) > MAX_UNDO_BYTES / 4, (
                "history was lost"
            )
            self.record_oldest_entry(editor, oldest)
        elif editor is self.editor is self.session.editor and self.rng.random() < 0.02:
            self.session.stop_activity()
            undo_count = len(editor.undo_stack)
            self.repeat_command(self.session.undo, undo_count)
            assert encode_document(editor.timeline.start) == self.oldest_data
            self.repeat_command(self.session.redo, undo_count)
            data = encode_document(editor.document)
            assert json.loads(encode_document(hebb.decode_document(data))) == json.loads(data)

    def record_oldest_entry(self, editor, entry):
        self.editor, self.oldest_revision = editor, entry.revision
        self.oldest_data = encode_document(entry.timeline.start)

    def repeat_command(self, command, count):
        for _ in range(count):
            command()
        self.driver.wait_until(lambda: not self.session.is_blocked)


def send_mouse_move(widget, position, buttons):
    event = QMouseEvent(
        QEvent.Type.MouseMove, position, widget.mapToGlobal(position),
        Button.NoButton, buttons, Modifier.NoModifier,
    )  # fmt: skip
    QApplication.sendEvent(widget, event)


def encode_document(document):
    return b"".join(hebb.encode_document(document))


@pytest.mark.timeout(300 + ACTIONS_PER_SEED)
@pytest.mark.parametrize("seed", SEEDS)
def test_invariants_hold_when_monkey_sends_random_input(driver, seed, tmp_path, monkeypatch):
    monkey, directory = Monkey(driver, seed), tmp_path / "files"
    directory.mkdir()

    def choose_save_path(window, title, stem, suffixes):
        """One file per kind of export, such as figure.svg for the `title` “Save the figure”."""
        return directory / f"{title.split()[-1].lower()}{monkey.rng.choice(sorted(suffixes))}"

    def choose_open_paths(*_):
        return monkey.rng.choices(sorted(directory.glob("[!.]*")) or [directory / "none"])

    monkeypatch.setattr(dialogs, "ask_save_path", choose_save_path)
    monkeypatch.setattr(dialogs, "ask_open_paths", choose_open_paths)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(directory))
    timer = QTimer(driver.window, interval=200)
    timer.timeout.connect(monkey.exit_nested_loop)
    timer.start()
    try:
        with delay_worker_threads(monkey.draw_worker_delay):
            for _ in range(ACTIONS_PER_SEED):
                monkey.check_undo()
                monkey.perform_action()
    finally:
        print("Coverage:", json.dumps(monkey.coverage, sort_keys=True))
        print("Last actions:", *monkey.log[-12:], sep="\n")
        monkey.close_popups()
        driver.session.stop_activity()
