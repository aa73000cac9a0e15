from installer.trimming import iterate_unused_qt_paths

USED_PATHS = (
    *("QtCore.abi3.so", "Qt6Widgets.dll", "QtSvg.pyd", "libpyside6.abi3.so.6", "__init__.py"),
    *("Qt/lib/libQt6XcbQpa.so.6", "Qt/lib/QtGui.framework", "Qt/lib/libicuuc.so.73"),
    *("Qt/plugins/platforms", "plugins/styles"),
)
UNUSED_PATHS = (
    *("QtSvgWidgets.abi3.so", "Qt6Quick.dll", "Qt/lib/libQt6Qml.so.6"),
    *("Qt/lib/QtDesigner.framework", "Qt/plugins/sqldrivers", "plugins/tls"),
)


def test_unused_qt_modules_are_found_in_each_platforms_layout(tmp_path):
    for name in USED_PATHS + UNUSED_PATHS:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert set(iterate_unused_qt_paths(tmp_path)) == {tmp_path / name for name in UNUSED_PATHS}
