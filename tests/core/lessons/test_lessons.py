import re
from pathlib import Path

import pytest

from core import InputError
from core.document.edits import SetWeight
from core.jobs import run_job
from core.lessons.player import create_player
from core.lessons.reader import parse_lesson

MANUAL = (Path(__file__).parents[3] / "docs" / "lessons.md").read_text("utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]


def load_player(text):
    return run_job(create_player(parse_lesson(text.encode()), validate_all=True))


def advance_player(player, seconds):
    for _ in range(seconds * 4):
        player.playback.advance_frame(0.25)
        player.advance_frame(0.25)


def test_documented_example_plays_only_after_answer():
    player = load_player(EXAMPLE)
    assert player.step.text == "N2 is off, and its input v_2 is +2."
    advance_player(player, 10)
    assert player.is_awaiting_answer and player.editor.document.clock == 0
    player.close_question("+1")
    assert not player.is_answer_revealed
    advance_player(player, 10)
    assert player.is_answer_revealed and player.has_played and player.step.question.answer == "−3"
    assert player.editor.document.run.energy == -3


def test_step_without_commands_has_not_played_while_its_question_is_open():
    player = load_player(
        EXAMPLE.replace("play = [", "# [")
        .replace("checks = [", "# [")
        .replace('"{+energy}"', '"+1"')
    )
    advance_player(player, 5)
    assert not player.has_played
    player.close_question()
    assert player.has_played and player.is_answer_revealed and player.answer is None


def test_user_edits_do_not_reveal_the_result_of_an_open_question():
    player = load_player(EXAMPLE)
    player.switch_to_user_control()
    player.switch_to_user_control()
    assert player.has_open_question and not (player.has_played or player.is_answer_revealed)


def test_task_accepts_alternative_solution():
    player = load_player(EXAMPLE)
    player.enter_step(1)
    player.switch_to_user_control()
    player.editor.apply_edit(SetWeight(1, 2, -0.5))
    advance_player(player, 1)
    assert player.solution_explanation is None
    player.editor.apply_edit(SetWeight(1, 2, -3))
    advance_player(player, 1)
    assert player.solution_explanation.startswith("N2's input is now")


def test_autoplay_answers_solves_and_stops_at_last_step():
    player = load_player(EXAMPLE)
    player.is_autoplaying = True
    advance_player(player, 30)
    assert player.should_advance and player.is_answer_revealed and player.answer is None
    player.enter_step(1)
    advance_player(player, 30)
    assert player.solution_explanation and not player.is_autoplaying


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("format = 1", "format = 2", "newer Hebbscope"),
        ("format = 1", "format = ", "not a lesson in UTF-8 TOML"),
        ('title = "Your turn"', "title = 3", "Step 2, `title`: Expected `str`"),
        ('title = "Your turn"', 'titel = "x"', "Step 2: Object contains unknown field `titel`"),
        ('do = "run"', 'do = "exec"', "Step 1, `play`: `do` must be one of"),
        ('pre = "N2"', 'pre = "N9"', "Step 2, `task`: No neuron is called “N9”"),
        ("value = -1", "value = nan", "Step 2, `task`: The weight is not a number"),
        ("value = -1", "value = 5", "Step 2, `task`: The check on “stable:+-+” fails"),
        ('equals = "+++"', 'equals = "---"', "Step 1, `checks`: The check on “state” fails"),
        ('"−1", "−3"', '"−1", "−2"', "Step 1, `question`: The answer is “−3”"),
        ("is {+field:N2}", "is {enrgy}", "Step 1, `text`: There is no fact"),
        ('model = "hopfield"', 'model = "hopfield", state = [2]', "Step 1, `start`: Expected only"),
        ('start = { model = "hopfield" }', "", "Step 1, `start`"),
        ("size = 3", "size = 99999", "Step 1, `setup`: The limit is 4,096"),
    ],
)
def test_lesson_error_names_step_and_field(old, new, expected_message):
    assert old in EXAMPLE
    with pytest.raises(InputError) as exception_info:
        load_player(EXAMPLE.replace(old, new))
    assert expected_message in str(exception_info.value)


def test_shown_solution_is_checked_before_the_player_goes_idle():
    player = load_player(EXAMPLE)
    player.enter_step(1)
    player.show_solution()
    while player.is_busy:
        player.playback.advance_frame(0.25)
        player.advance_frame(0.25)
    assert player.solution_explanation


def test_choice_in_e_notation_matches_a_computed_answer():
    player = load_player(
        """
        format = 1
        title = "Tiny"
        [[steps]]
        title = "A tiny weight"
        start = { model = "hopfield" }
        setup = [
            { do = "new-network", size = 2, weights = "ones" },
            { do = "set-weight", post = "N1", pre = "N2", value = 1.23e-5 },
        ]
        [steps.question]
        prompt = "What is the energy?"
        choices = ["0", "−1.23e−05"]
        answer = "{energy}"
        reason = "It is {energy}."
        """
    )
    assert player.step.question.answer == "−1.23e−05"
    assert player.step.question.reason == "It is −1.23×10⁻⁵."
