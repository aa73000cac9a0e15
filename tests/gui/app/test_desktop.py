import configparser
import plistlib
import subprocess
import sys

import pytest
from PIL import Image
from PySide6.QtCore import QSettings

from core.errors import InputError
from gui.app.command_line import main
from gui.app.desktop import macos, windows
from gui.app.desktop.linux import LinuxEntry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="would change the real desktop")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    directory = tmp_path / "home"
    directory.mkdir()
    for name in ("HOME", "XDG_DATA_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(directory))
    return directory


def read_desktop_entry(home):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(home / "applications/hebbscope.desktop")
    return parser["Desktop Entry"]


def test_command_line_installs_and_help_menu_removes_the_entry(driver, home, capsys):
    assert main(["--menu-entry", "install"]) == 0
    entry = read_desktop_entry(home)
    assert entry["Exec"] == f'"{sys.executable}" "-I" "-m" "gui" %F'
    assert entry["MimeType"].rstrip(";") in (home / "mime/packages/hebbscope.xml").read_text()
    assert len(list(home.rglob("hebbscope.*"))) == 3
    driver.trigger_action("remove-menu-entry")
    assert not list(home.rglob("*hebbscope*"))


def test_exec_key_escapes_reserved_characters(home):
    LinuxEntry(['/my 100% "a$b"\\python']).install()
    assert read_desktop_entry(home)["Exec"] == r'"/my 100%% \\"a\\$b\\"\\\\python" %F'


def test_unwritable_data_directory_is_reported(home, capsys):
    (home / "applications").write_text("a file")
    assert main(["--menu-entry", "install"]) == 2
    assert "Cannot change the applications menu" in capsys.readouterr().err


def test_macos_application_runs_the_command_and_declares_the_document_type(home):
    entry = macos.MacEntry(["printf", "%s,", "it's"])
    entry.install()
    contents = home / "Applications/Hebbscope.app/Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    assert properties["CFBundleDocumentTypes"][0]["CFBundleTypeExtensions"] == ["hebb"]
    assert Image.open(contents / "Resources" / properties["CFBundleIconFile"]).format == "ICNS"
    executable = contents / "MacOS" / properties["CFBundleExecutable"]
    assert subprocess.check_output([executable, "a b"]) == b"it's,a b,"
    entry.remove()
    assert not contents.parent.exists()


def test_macos_entry_never_replaces_or_removes_the_bundle_itself(home):
    runtime = home / "Applications/Hebbscope.app" / macos.RUNTIME_PATH
    runtime.mkdir(parents=True)
    for operation in (macos.MacEntry().install, macos.MacEntry().remove):
        with pytest.raises(InputError, match="the application itself"):
            operation()
    assert runtime.exists()


def test_windows_entry_registers_and_removes_only_its_own_keys(home, tmp_path, monkeypatch):
    registry = QSettings(str(tmp_path / "registry.ini"), QSettings.Format.IniFormat)
    registry.setValue(".txt/Default", "txtfile")
    environments = []
    monkeypatch.setattr(windows, "open_registry_classes", lambda: registry)
    monkeypatch.setattr(subprocess, "run", lambda _, env, **__: environments.append(env))
    entry = windows.WindowsEntry(["/My Apps/python.exe", "-m", "gui"])
    entry.install()
    command = registry.value(f"{registry.value('.hebb/Default')}/shell/open/command/Default")
    assert command == '"/My Apps/pythonw.exe" -m gui "%1"'
    assert Image.open(environments[0]["LINK_ICON"]).getpixel((128, 30))[:3] == (0x2B, 0x2A, 0x73)
    entry.remove()
    assert registry.allKeys() == [".txt/Default"] and not list(home.rglob("*.ico"))
