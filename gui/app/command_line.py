"""The entry point. It loads Qt only after the arguments and the display have been checked."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from core.errors import InputError
from gui import __version__
from gui.app.import_hook import remove_import_hook
from gui.app.preflight import check_qt
from gui.app.signals import exit_on_signal
from gui.app.streams import configure_standard_streams
lazy from core.lessons.course import get_lesson_path, list_built_in_lessons
lazy from gui.app.arguments import parse_arguments
lazy from gui.app.desktop.commands import set_menu_entry
lazy from gui.app.export_command import run_export
lazy from gui.app.launch import launch_application
lazy from gui.app.modes import check_arguments


def main(arguments: Sequence[str] | None = None) -> int:
    configure_standard_streams()
    try:
        with exit_on_signal():
            options = parse_arguments(arguments)
            check_arguments(options)
            lesson = None if options.lesson is None else get_lesson_path(options.lesson)
            if options.version or options.list_lessons or options.menu_entry or options.export:
                _run_headless(options, lesson)
                return 0
        check_qt()
        gc.disable()  # Until the window is shown: imports allocate many objects and no garbage.
        remove_import_hook()
        return launch_application(options, lesson)
    except InputError as error:
        print("hebbscope:", " ".join(str(error).split()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _run_headless(options: Namespace, lesson: Path | None) -> None:
    if options.version:
        print("hebbscope", __version__)
    elif options.list_lessons:
        for lesson_info in list_built_in_lessons():
            print(f"{lesson_info.name:<18} {lesson_info.title}")
    else:
        # Other platforms always have a display, and only their native plugin finds the fonts.
        if sys.platform.startswith("linux"):
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        check_qt()
        remove_import_hook()
        if options.menu_entry:
            print(set_menu_entry(is_installed=options.menu_entry == "install"))
        else:
            run_export(options, lesson)
