"""A presentation on two screens. Qt reads its screens at startup, so this needs a process."""

import json
import os
import subprocess
import sys
from pathlib import Path

SCREENS = [
    {"name": "laptop", "x": 0, "y": 0, "width": 1440, "height": 900},
    {"name": "projector", "x": 1440, "y": 0, "width": 1280, "height": 720},
]
SCRIPT = """
import sys
from pathlib import Path
from core.lessons.course import get_lesson_path
from gui.app.launch import get_application
from gui.app.startup import open_window
from gui.teaching.presenting.presenter import Presenter
from tests.gui.driver import WindowDriver

get_application()
window = open_window(Path(sys.argv[1]), (), get_lesson_path("lecture"))
window.show()
driver = WindowDriver(window, [])
driver.wait_until(lambda: window.session.player)
presenter = Presenter(window)
for _ in range(2):
    driver.wait_for_update()
    console = presenter.console
    print(window.screen().name(), console.screen().name(), console.notes_label.text()[:7])
    presenter.actions["swap-screens"].trigger()
presenter.stop_presentation()
driver.wait_for_update()
print(window.screen().name())
"""


def test_audience_gets_the_projector_and_notes_the_other_screen(tmp_path):
    (tmp_path / "screens.json").write_text(json.dumps({"screens": SCREENS}))
    environment = os.environ | {
        "QT_QPA_PLATFORM": "offscreen:configfile=screens.json",
        "PYTHONPATH": str(Path(__file__).parents[4]),
    }
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, tmp_path], cwd=tmp_path, env=environment, text=True
    )
    assert output.splitlines() == ["projector laptop Ask who", "laptop projector Ask who", "laptop"]
