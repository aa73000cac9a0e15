import re
import shlex
import shutil
import subprocess

import pytest

from core.jobs import run_job
from core.lessons.exercises.class_set import create_class_set
from core.lessons.exercises.class_settings import ClassSetSettings
from gui.app.command_line import main
from gui.shell.files import dialogs
from gui.teaching.export.exercises.class_set_dialog import ClassSetDialog
from gui.teaching.export.exercises.files import save_class_set

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler to read a PDF")


def read_pdf_pages(path):
    command = ["pdftotext", "-layout", path, "-"]
    text = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def test_only_the_key_can_regenerate_the_set(qapp, output_directory, monkeypatch):
    monkeypatch.chdir(output_directory)
    options = "--exercise hopfield --count 3 --outcome spurious --ties down --order 7,6,5,4,3,2,1"
    assert main([*options.split(), "--export", "a.pdf"]) == 0
    sheets, (key,) = read_pdf_pages("a.pdf"), read_pdf_pages("a-key.pdf")
    command = shlex.split(re.search(r"hebbscope (.*class\.pdf)", key)[1].replace(" \\ ", " "))
    seed = command[command.index("--seed") + 1]
    assert len(sheets) == 6 and "Sheet 3" in sheets[4] and "N7, N6, N5" in sheets[1]
    assert seed.encode() not in (output_directory / "a.pdf").read_bytes()
    assert not re.search(f"{seed}|seed|spurious|yes|flips", "".join(sheets))
    assert main(command) == 0
    assert read_pdf_pages("class.pdf") == sheets
    assert main([*options.split(), "--export", "a.pdf"]) == 0
    assert read_pdf_pages("a.pdf") != sheets


def test_single_sheet_does_not_state_its_seed(qapp, output_directory):
    path = output_directory / "a.pdf"
    assert main(["--exercise", "associator", "--seed", "987654", "--export", str(path)]) == 0
    metadata = subprocess.run(["pdfinfo", path], capture_output=True, encoding="utf-8").stdout
    assert "987654" not in "".join([metadata, *read_pdf_pages(path)])
    assert "seed 987654" in read_pdf_pages(output_directory / "a-solution.pdf")[0]


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("associator --outcome cycle", "--outcome does not go with --exercise associator"),
        ("hopfield --outcome cycle --update sequential", "needs synchronous updates"),
        ("hopfield --order 1,2,3", "4 is missing"),
        ("hopfield --neurons 3 --patterns 1", "only 12 distinct problems"),
    ],
)
def test_invalid_class_set_writes_nothing(
    qapp, output_directory, capsys, options, expected_message
):
    path = output_directory / "a.pdf"
    assert main(["--exercise", *options.split(), "--count", "20", "--export", str(path)]) == 2
    assert expected_message in capsys.readouterr().err and not any(output_directory.iterdir())


@pytest.mark.parametrize("cancel_progress", [0.3, 0.93])
def test_cancelled_export_keeps_the_existing_file(qapp, output_directory, cancel_progress):
    path = output_directory / "a.pdf"
    path.write_text("mine")
    job = save_class_set(run_job(create_class_set(ClassSetSettings(count=3, seed=1))), path)
    assert any(progress >= cancel_progress for progress in job)
    job.close()
    assert [each.read_text() for each in output_directory.iterdir()] == ["mine"]


def test_dialog_previews_and_saves_a_roster(driver, save_as, tmp_path, monkeypatch):
    roster_path = tmp_path / "names.csv"
    roster_path.write_text("First;Last\nAda;Lovelace\n<b>x;a&b\n")
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [roster_path])
    path = save_as("quiz.pdf")
    driver.trigger_action("export-class-set")
    dialog = driver.window.findChild(ClassSetDialog)
    driver.activate_window(dialog)
    driver.enter_text("3", dialog.forms["neurons"].controls["neurons"])
    driver.wait_until(dialog.error_label.isVisible)
    assert not (dialog.save_button.isEnabled() or dialog.preview.pages)
    driver.enter_text("6", dialog.forms["neurons"].controls["neurons"])
    driver.enter_text("Quiz 2", dialog.forms["header"].controls["header"])
    driver.click_widget(dialog.roster_button)
    driver.wait_until(lambda: "1 of 2" in dialog.sheet_label.text())
    first_image = dialog.preview.grab().toImage()
    driver.click_widget(dialog.next_button)
    assert dialog.preview.grab().toImage() != first_image and dialog.forms["count"].isHidden()
    saved_settings = dialog.settings
    driver.click_widget(dialog.save_button)
    driver.wait_until(path.exists)
    sheets, (key,) = read_pdf_pages(path), read_pdf_pages(path.with_stem("quiz-key"))
    assert len(sheets) == 4 and "Quiz 2" in sheets[2] and "6 neurons" in sheets[2]
    assert all("<b>x a&b" in text for text in (*sheets[2:], key)) and driver.errors == []
    driver.trigger_action("export-class-set")
    dialog = driver.window.findChildren(ClassSetDialog)[-1]
    assert dialog.settings.header == "Quiz 2" and dialog.settings.seed != saved_settings.seed
    driver.activate_window(dialog)
    driver.enter_text("1000", dialog.forms["count"].controls["count"])
    driver.wait_until(lambda: "of 1000" in dialog.sheet_label.text())
    dialog.save_button.click()
    (task,) = driver.session.workspace.list_pending_writes()
    driver.wait_until(lambda: task.progress > 0 and driver.find_button("Cancel"))
    driver.find_button("Cancel").click()
    assert task.is_cancelled and read_pdf_pages(path) == sheets
