import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest

from core import tables
from core.tables import LazyRows, Table

TABLE = Table(
    ["name", "state", "ΔE"],
    [["Cat", (1, -1), np.float64(-1 / 3)], ["Dog", (-1, 1), 1234567], ["", None, 2.5e-7]],
    frozenset({1}),
)
NAMES = ["=1+1", "a|b", "<b>&amp;</b>", '"a\tb"', "two\nlines", r"\input{x} 5% $x_1$ #", "[1] *"]


def test_text_and_csv_read_back_exactly():
    for text, delimiter in (tables.format_text(TABLE), "\t"), (tables.format_csv(TABLE), ","):
        header, *rows = csv.reader(io.StringIO(text), delimiter=delimiter)
        assert header == TABLE.header
        assert [float(row[2]) for row in rows] == [-1 / 3, 1234567, 2.5e-7]
        assert json.loads(rows[0][1]) == [1, -1]


def test_markdown():
    assert tables.format_markdown(TABLE._replace(note="The first 3.")).splitlines() == [
        "| name | state | ΔE |",
        "| :--- | :--- | ---: |",
        "| Cat | (+1, −1) | −0.333333 |",
        "| Dog | (−1, +1) | 1234567 |",
        "|  |  | 2.5e−07 |",
        "",
        "The first 3.",
    ]


def test_latex():
    assert tables.format_latex(TABLE).splitlines() == [
        r"\begin{tabular}{llr}",
        r"\hline",
        r"name & state & $\Delta$E \\",
        r"\hline",
        r"Cat & $(+1, -1)$ & $-0.333333$ \\",
        r"Dog & $(-1, +1)$ & $1234567$ \\",
        r" &  & $2.5\times10^{-7}$ \\",
        r"\hline",
        r"\end{tabular}",
    ]


def test_long_latex_table_breaks_across_pages():
    text = tables.format_latex(Table(["n"], LazyRows(41, lambda index: [index])))
    assert r"\begin{longtable}{r}" in text
    assert text.count(r"\\") == 42


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_text_in_spreadsheets_and_html(name):
    table = Table([name], [[name]])
    rows = list(csv.reader(io.StringIO(tables.format_text(table)), delimiter="\t"))
    assert [tables.unescape_formula(cell) for (cell,) in rows] == [name, name]
    assert not rows[1][0].startswith("=")
    root = ElementTree.fromstring(tables.format_html(table))
    assert [root.findtext(".//th"), root.findtext(".//td")] == [name, name]


def test_names_stay_text_in_markdown_and_latex():
    table = Table(["x"], [["[a|b]\n<i>*--"], [r"\input{x} 5% $x_1$ & #"]])
    assert tables.format_markdown(table).splitlines()[2] == r"| \[a\|b\] \<i\>\*-- |"
    assert tables.format_latex(table).splitlines()[4:6] == [
        r"{[}a$|$b] $<$i$>${*}-{}- \\",
        r"\textbackslash{}input\{x\} 5\% \$x\_1\$ \& \# \\",
    ]
