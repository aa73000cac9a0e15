import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError
from core.jobs import run_job
from core.lessons.latex import check_equation, convert_to_mathml
from core.lessons.markup import (
    escape_markup,
    list_fact_expressions,
    render_html,
    render_plain_text,
    substitute_placeholders,
)
from core.lessons.player import create_player
from core.lessons.reader import parse_lesson

LITERAL_TEXTS = [
    *("2*3*4", "2 * 3 * 4", "a*b + c*d", "(a+b)*(c+d)*(e)", "rate*input*output", "2*-1*-1"),
    *("x**2 + y**2", "x* and y*", "*.csv or *.npy", "****", "* one", "w*x*"),
    *("my_data", "is_ok", "a_b_c", "__init__", "x_1.csv", "a_b@example.org", "_x_", "____"),
    *("{a, b}", "{a}", "{+1, -1}", "{x: x odd}", "{}", "{cat, dog}", r"\frac{abc}{def}"),
    *(r"C:\data\x_1", r"\\server\share", "x^2", "50%", "$5 or $6"),
]


@pytest.mark.parametrize("text", LITERAL_TEXTS)
def test_ordinary_text_is_literal(text):
    assert render_html(text) == render_plain_text(text) == text
    assert substitute_placeholders(text, None) == text


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("**Brain:** a *b*, (*c*)", "<b>Brain:</b> a <i>b</i>, (<i>c</i>)"),
        ("*2*3*", "<i>2*3</i>"),
        ("***a*** **b *c***", "<b><i>a</i></b> <b>b </b><b><i>c</i></b>"),
        ("un**stable**, *un*stable", "un<b>stable</b>, <i>un</i>stable"),
        ("这是**重要**的", "这是<b>重要</b>的"),
        ("w_ij, Δw_ij, dw_ij.", "w<sub>ij</sub>, Δw<sub>ij</sub>, dw<sub>ij</sub>."),
        ("x_max CS_A rate_{i+1}", "x<sub>max</sub> CS<sub>A</sub> rate<sub>i+1</sub>"),
        ("w_ij*x_j*2", "w<sub>ij</sub>*x<sub>j</sub>*2"),
        ("**w_ij**", "<b>w</b><b><sub>ij</sub></b>"),
        (r"\*a\* w\_ij \{energy} \\*b*", r"*a* w_ij {energy} \<i>b</i>"),
        ("<b>&amp;\nv < 0", "&lt;b&gt;&amp;amp; v\xa0&lt;\xa00"),
        ("*a\n \nb*\n- c\n2. d", "*a<br><br>b*<br>- c<br>2. d"),
    ],
)
def test_markup_renders_as_html(markup, expected):
    assert render_html(markup) == expected


def test_plain_text_uses_unicode_subscripts_where_they_exist():
    assert render_plain_text("**w_ij** x_2 T_g") == "wᵢⱼ x₂ T_g"


def test_placeholders_are_found_unless_escaped():
    markup = r"{+field: a_b} \{energy} {a, b} w_{ij} x_{clock} {enrgy}"
    assert list_fact_expressions(markup) == ["field: a_b", "clock", "enrgy"]
    assert render_html(substitute_placeholders("x_{clock}", lambda *_: "5")) == "x<sub>5</sub>"


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*"\\*_{}wi", "energy"]), min_size=1).map("".join))
def test_escaped_text_and_fact_values_are_literal(text):
    assert render_html(escape_markup(text)) == text
    assert not list_fact_expressions(escape_markup(text))
    assert render_html(substitute_placeholders("*{state}*", lambda *_: text)) == f"<i>{text}</i>"


def test_pattern_name_is_literal_and_matches_a_choice():
    source = r"""
        format = 1
        title = ""
        [[steps]]
        title = ""
        text = "{outcome} {a, b}"
        question.choices = ["Memory my_data", "b"]
        question.answer = "{outcome}"
        question.prompt = ""
        question.reason = ""
        start = { model = "hopfield" }
        setup = [{ do = "new-network", size = 3 }, { do = "store", name = "my_data" }]
    """
    step = run_job(create_player(parse_lesson(source.encode()))).step
    assert (step.text, step.question.answer) == (r"Memory my\_data {a, b}", "Memory my_data")


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\text{if v<0}", "if v<0"),
        (r"\text{a & b, a=-1 || c}", "a & b, a=-1 || c"),
        (r"\textbf{my\_data \{5\%\}}", "my_data {5%}"),
        (r"\text{if $\theta<0$ then}", "if θ<0 then"),
        (r"50% x", "50%x"),
        (r"a \backslash b \& c", "a\\b&c"),
    ],
)
def test_equation_text_is_literal(latex, expected):
    check_equation(latex)
    assert "".join(convert_to_mathml(latex)[0].itertext()).replace("\xa0", " ") == expected


@pytest.mark.parametrize(
    ("latex", "expected_message"),
    [
        (r"x + \foo y", r"unknown command \foo."),
        (r"\text{a \foo}", r"unknown command \foo."),
        (r"\begin{foo} x \end{foo}", "unknown environment “foo”"),
        (r"\frac{a}{b", "The first { of “{b” has no matching }"),
        ("x\ny} + 1", "The last } of “y}” has no matching {"),
        (r"\left( x", r"\left and \right are not paired"),
        (r"\text{Ж 重}", "no letter “重”"),
        ("x_i_j", "two subscripts"),
        ("x^", "nothing after it"),
    ],
)
def test_equation_error_names_the_mistake(latex, expected_message):
    with pytest.raises(InputError, match=re.escape(expected_message)):
        check_equation(latex)
