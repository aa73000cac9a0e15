from itertools import islice

import pytest

from core import InputError
from core.lessons.latex import compute_layout_cost
from gui.app.command_line import main
from gui.app.features import FEATURES
from gui.teaching.lessons.equation import typeset_latex
from gui.teaching.lessons.loading import load_lesson, open_lesson

GROUPS = [
    (r"\left(", r"\right)"),
    (r"\frac{1}{", "}"),
    (r"\sqrt{", "}"),
    ("x^{", "}"),
    (r"\begin{matrix}", r"\end{matrix}"),
]


@pytest.mark.parametrize(("opening", "closing"), GROUPS)
def test_deep_nesting_is_refused(opening, closing):
    assert typeset_latex(opening * 3 + "x" + closing * 3)
    compute_layout_cost(opening * 9 + "x" + closing * 9)
    with pytest.raises(InputError, match="8,000 symbols"):
        typeset_latex(opening * 12 + "x" + closing * 12)


@pytest.mark.parametrize(
    "latex",
    [
        r"\def\a#1{#1#1#1#1}" + r"\a{" * 15 + "x" + "}" * 15,
        r"\newcommand{\a}[1]{#1#1}" + r"\a{" * 30 + "x" + "}" * 30,
        "".join(
            rf"\def\{a}{{" + rf"\{b}" * 9 + "}" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
        )
        + r"\a",
    ],
)
def test_exponential_macro_is_refused(latex):
    with pytest.raises(InputError, match="macro expansions"):
        typeset_latex(latex)


def test_ordinary_macros_are_accepted():
    assert typeset_latex(
        r"\newcommand{\v}[1]{\mathbf{#1}}\def\n#1{|#1|}" + r"\v{x}+\n{y}+" * 8 + "1"
    )


def test_total_of_equations_is_refused_before_typesetting(tmp_path):
    nested = r"\left(" * 9 + "{}" + r"\right)" * 9
    step = "[[steps]]\ntitle = ''\ntext = ''\nstart = {{ model = 'graded' }}\nequation = '{}'\n"
    path = tmp_path / "lesson.toml"
    steps = "".join(step.format(nested.format(index)) for index in range(100))
    path.write_text(f"format = 1\ntitle = ''\n{steps}")
    with pytest.raises(InputError, match="150,000 symbols"):
        list(islice(load_lesson(path, FEATURES.view_ids, validate_all_steps=True), 100))


def test_unknown_command_is_reported_in_the_window_and_stops_an_export(driver, tmp_path, capsys):
    path = tmp_path / "lesson.toml"
    path.write_text(
        "format = 1\ntitle = ''\n[[steps]]\ntitle = ''\ntext = ''\n"
        r"equation = '\text{if v<0} \foo'"
        "\nstart = { model = 'graded' }"
    )
    expected_message = r"Step 1, `equation`: The equation has the unknown command \foo."
    open_lesson(driver.window, path)
    driver.wait_until(lambda: driver.session.player)
    assert driver.errors == [expected_message]
    assert main([str(path), "--export", str(tmp_path / "step.png")]) == 2
    assert expected_message in capsys.readouterr().err
