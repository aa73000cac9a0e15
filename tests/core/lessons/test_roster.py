import pytest

from core.errors import InputError
from core.lessons.exercises.roster import read_roster
from tests.core.files.patterns.test_formats import create_workbook

NAMES = ["Ada Lovelace", "Zoë O'Neil"]


def read_names(directory, content):
    path = directory / "roster.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_roster(path)


@pytest.mark.parametrize(
    "content",
    [
        "Ada Lovelace\nZoe\u0308 O'Neil",
        "\ufeffName\r\n\r\n Ada  Lovelace \r\n\r\nZoë O'Neil\r\n",
        "Ada,Lovelace\n,,\nZoë,O'Neil\n",
        "sep=;\nID;Last name;First name\n1;Lovelace;Ada\n2;O'Neil;Zoë\nTotal;2\n",
        "Students\n\nName\tVorname\tGruppe\nLovelace\tAda\tA\nO'Neil\tZoë\tB\n",
        "Nombre,Apellidos\nAda,Lovelace\nNombre,Apellidos\nZoë,O'Neil",
        'Student,ID\n  Points Possible,\nAda Lovelace,1\nZoë O\'Neil,2\n"Student, Test",3',
        "First name,Full name\nAda,Ada Lovelace\nZoë,Zoë O'Neil",
        "NEUR 201\n1,Ada Lovelace,ada@example.org,A\n2,Zoë O'Neil,zoe@example.org,B",
        "Ada Lovelace,n/a\nZoë O'Neil,1002",
        "#1,Ada Lovelace,F,Student\n#2,Zoë O'Neil,F,Student",
        "Students\nName\nAda Lovelace\nZoë O'Neil",
        "Deltaker,Adresse\nAda Lovelace,ada@example.org\nZoë O'Neil,zoe@example.org",
        create_workbook(
            Notes=[["Spring term"]], Class=[["Name", "ID"], [NAMES[0], 1], [NAMES[1], 2]]
        ),
    ],
    ids=lambda value: "workbook" if isinstance(value, bytes) else None,
)
def test_roster_layout_gives_the_same_names(tmp_path, content):
    assert read_names(tmp_path, content) == NAMES


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"Lovelace, Ada"\n"Lee; Ann"', ["Lovelace, Ada", "Lee; Ann"]),
        ("Name\nLovelace, Ada\nCher", ["Lovelace, Ada", "Cher"]),
        ("Cher\nAda,Lovelace", ["Cher", "Ada Lovelace"]),
        ("Last,First\n王,小明\nحسن,علي", ["王 小明", "علي حسن"]),
        ("Ann Lee\nBo\nAnn Lee", ["Ann Lee (1)", "Bo", "Ann Lee (2)"]),
        ("Name,Student ID\nAnn,007\nAnn,042", ["Ann (007)", "Ann (042)"]),
        ("s1001\ns1002", ["s1001", "s1002"]),
    ],
)
def test_names_are_kept(tmp_path, content, expected):
    assert read_names(tmp_path, content) == expected


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("", "no names"),
        ("Name\n", "no names"),
        ("ID,Name\n1,Ada\n2,\n", "line 3 has no name"),
        ("Zoë".encode("cp1252"), "not UTF-8"),
        ('"Ada\nBo', "quotation mark"),
        pytest.param("Ada\n" * 1001, "1,000 sheets", id="too-many"),
        (create_workbook(A=[["Name"], ["Ada"]], B=[["Name"], ["Bo"]]), "several sheets"),
    ],
    ids=lambda value: "workbook" if isinstance(value, bytes) and value[:2] == b"PK" else None,
)
def test_invalid_roster_is_refused(tmp_path, content, expected_message):
    with pytest.raises(InputError, match=f"roster.csv: .*{expected_message}"):
        read_names(tmp_path, content)
