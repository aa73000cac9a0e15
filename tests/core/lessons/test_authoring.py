import random
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from core.document.edits import FlipNeurons, RenameNeuron, ResetRun, SetWeight, apply_edit
from core.errors import InputError
from core.files.hebb import load_document
from core.files.imports import ApplyImport
from core.jobs import run_job
from core.lessons.authoring import questions, steps
from core.lessons.authoring.checking import LessonChecker
from core.lessons.authoring.editor import LessonEditor
from core.lessons.authoring.recording import describe_move
from core.lessons.course import get_lesson_path, list_built_in_lessons
from core.lessons.dry_run import evaluate_check
from core.lessons.markup import render_plain_text
from core.lessons.player import create_player
from core.lessons.reader import parse_lesson, read_lesson
from core.lessons.schema import LessonPicture, LessonStep, LessonTask, RunCommand, StepCommand
from core.lessons.writer import encode_lesson, estimate_encoded_size, is_same_value
from core.models.catalog import get_models
from core.models.hopfield.edits import MoveNeurons, PaintStroke
from core.models.hopfield.memories import NewPictureNetwork
from core.models.hopfield.presets import create_three_neuron_network

RELEASE_DIRECTORY = Path(__file__).parents[2] / "compatibility" / "v0.1.0"
THREE_NEURONS = replace(create_three_neuron_network(), update="sequential")
UNSTABLE = THREE_NEURONS.toggle_neurons([1])


def reopen_lesson(lesson):
    return parse_lesson(encode_lesson(lesson))


def play_lesson(lesson):
    return run_job(create_player(lesson, validate_all=True)).prepared_steps


def check_lesson(lesson):
    return run_job(LessonChecker().check_lesson(lesson))


def load_canvas(editor):
    outcome = run_job(LessonChecker().compute_outcome(editor.lesson, editor.step_index))
    editor.load_canvas(outcome.documents[editor.phase])


def create_editor(document, phase="setup"):
    editor = LessonEditor(steps.create_lesson("L", steps.create_network_step(document)))
    editor.select_step(0, phase)
    load_canvas(editor)
    return editor


def apply_canvas_edit(editor, edit, gesture=None):
    editor.commit_edit(apply_edit(edit, editor.playback.editor.document), edit, gesture)


def advance_canvas(editor, update_count):
    editor.playback.step_updates(update_count)
    editor.playback.advance_frame(0)


def list_presets():
    return [model.presets[0].create_document() for model in get_models() if model.presets]


def test_every_lesson_survives_writing():
    paths = [listing.path for listing in list_built_in_lessons()]
    for path in (*paths, *(RELEASE_DIRECTORY / "lessons").iterdir()):
        lesson = read_lesson(path)
        assert is_same_value(reopen_lesson(lesson).steps, lesson.steps), path
        assert len(encode_lesson(lesson)) <= estimate_encoded_size(lesson)


def test_every_document_and_any_text_survive_writing():
    text = "\"\"\"''' \\\n[steps]\t\x7f\x00 é𝄞 \\"
    for path in (RELEASE_DIRECTORY / "documents").iterdir():
        step = steps.create_network_step(load_document(path), text, notes=text, neurons=(text, 0))
        lesson = steps.create_lesson(
            text, step, steps.create_slide("picture", "", "", b"\xff" * 9000)
        )
        assert is_same_value(reopen_lesson(lesson), lesson), path
        assert len(encode_lesson(lesson)) <= estimate_encoded_size(lesson)


def test_written_step_is_readable():
    step = steps.create_network_step(UNSTABLE, "One", play=(FlipNeurons((0, 2)), RunCommand()))
    text = encode_lesson(steps.create_lesson("L", step)).decode()
    assert '[[steps]]\ntitle = "One"\nplay = [\n    { do = "flip", neurons = [0, 2] },' in text
    assert "state = [1, -1, 1]\n" in text and "temperature" not in text


@pytest.mark.parametrize("seed", range(6))
def test_rearranging_steps_changes_no_step(seed):
    rng = random.Random(seed)
    sources = [
        read_lesson(get_lesson_path(name)) for name in ("three-neurons", "energy", "eyeblink")
    ]
    expected = {each.step.title: each for source in sources for each in play_lesson(source)}
    lesson = steps.copy_lesson(sources[seed % 3])
    for _ in range(12):
        index, other = rng.randrange(len(lesson.steps)), rng.randrange(len(lesson.steps))
        source = rng.choice(sources)
        picked = steps.extract_steps(source, rng.sample(range(len(source.steps)), 2))
        lesson = rng.choice(
            [
                steps.move_step(lesson, index, other),
                steps.duplicate_step(lesson, index),
                steps.delete_steps(lesson, [index]),
                steps.insert_steps(lesson, index, picked),
                steps.insert_steps(lesson, index, [steps.create_slide("text", "Slide")]),
            ]
        )
    for prepared in play_lesson(reopen_lesson(lesson)):
        if not prepared.step.slide:
            original = expected[prepared.step.title]
            assert is_same_value(prepared[1:4], original[1:4])
            assert is_same_value(
                replace(prepared.step, start=None, setup=()),
                replace(original.step, start=None, setup=()),
            )


def test_later_step_is_detached_only_if_its_network_would_change():
    lesson = read_lesson(get_lesson_path("three-neurons"))
    assert steps.update_step(lesson, 0, text="x").steps[1] is lesson.steps[1]
    assert steps.duplicate_step(lesson, 2).steps[4] is lesson.steps[3]
    changed = steps.update_step(lesson, 0, play=(SetWeight(0, 1, -5),))
    assert changed.steps[2] is lesson.steps[2]
    assert is_same_value(play_lesson(changed)[1].start, play_lesson(lesson)[1].start)


def test_step_that_could_not_be_read_again_is_refused():
    with pytest.raises(InputError, match="no network comes before it"):
        steps.create_lesson("L", LessonStep(title="N"))
    synapse = next(each for each in list_presets() if each.model_name != UNSTABLE.model_name)
    with pytest.raises(InputError, match="“paint” cannot be a move"):
        steps.create_lesson(
            "L", steps.create_network_step(synapse, play=(PaintStroke((0, 0), (1, 1)),))
        )
    editor = create_editor(UNSTABLE)
    with pytest.raises(InputError, match="32 MB"):
        editor.insert_steps((steps.create_slide("picture", "", "", bytes(2**25)),))
    assert not editor.is_modified


def test_recording_replays_to_the_canvas_in_every_model():
    rng = random.Random(0)
    for document in (*list_presets(), UNSTABLE):
        editor = create_editor(document, "play")
        for _ in range(16):
            advance_canvas(editor, rng.choice([-2, 0, 1, 3, document.ticks_per_sweep]))
            neuron = rng.randrange(document.size)
            edit = rng.choice([FlipNeurons((neuron,)), RenameNeuron(neuron, "x"), ResetRun(), None])
            try:
                apply_canvas_edit(editor, edit) if edit else editor.record_run()
            except InputError:
                continue
        editor.record_run()
        assert all(describe_move(move, document) for move in editor.step.play)
        replayed = play_lesson(reopen_lesson(editor.lesson))[0].after_play
        assert is_same_value(replayed, editor.playback.editor.document), document.model_name


def test_drag_is_one_move_and_one_undo_step():
    picture = apply_edit(NewPictureNetwork(30, 30), THREE_NEURONS)
    for document, edits in (
        (UNSTABLE, [SetWeight(0, 1, value) for value in (2, 3, 4)]),
        (UNSTABLE, [MoveNeurons((0,), (1, 0.5))] * 3),
        (picture, [PaintStroke((x, 0), (x + 1, 0)) for x in range(3)]),
        (picture, [PaintStroke((x, 9), (x + 5, 9), 5) for x in (0, 5, 10)]),
    ):
        editor, gesture = create_editor(document, "play"), object()
        for edit in edits:
            apply_canvas_edit(editor, edit, gesture)
        assert len(editor.step.play) == len(editor.undo_stack) == 1
        replayed = play_lesson(reopen_lesson(editor.lesson))[0].after_play
        assert is_same_value(replayed, editor.playback.editor.document)
        editor.cancel_gesture(gesture)
        assert editor.step.play == () and not (editor.is_modified or editor.redo_stack)


def test_run_outside_a_recording_changes_the_step_only_on_request():
    editor = create_editor(UNSTABLE)
    advance_canvas(editor, 1)
    editor.record_run()
    apply_canvas_edit(editor, ResetRun())
    assert not editor.is_modified
    advance_canvas(editor, 1)
    editor.keep_run_as_moves()
    assert editor.step.play == (StepCommand(),) and editor.step.start is UNSTABLE
    load_canvas(editor)
    advance_canvas(editor, 50)
    editor.keep_run_as_start()
    assert editor.step.start.state.tolist() == [1, 1, 1]


def test_large_network_is_stored_as_moves():
    step = steps.create_network_step(THREE_NEURONS, setup=(NewPictureNetwork(1000, 1000),))
    editor = LessonEditor(steps.create_lesson("L", step))
    load_canvas(editor)
    apply_canvas_edit(editor, FlipNeurons((7,)))
    advance_canvas(editor, 5)
    expected = editor.playback.editor.document
    editor.insert_steps((editor.capture_canvas(),))
    assert len(encode_lesson(editor.lesson)) < 2000
    assert is_same_value(play_lesson(editor.lesson)[1].start, expected)


def test_import_is_refused_while_recording():
    editor = create_editor(UNSTABLE, "play")
    with pytest.raises(InputError, match="cannot be recorded"):
        editor.commit_edit(THREE_NEURONS, ApplyImport(*[None] * len(ApplyImport.__struct_fields__)))
    assert editor.playback.editor.document is UNSTABLE and not editor.is_modified


def test_undo_and_redo_select_the_step_that_changed():
    editor = create_editor(UNSTABLE)
    editor.insert_steps((steps.create_slide("text", "S"),))
    editor.set_field("notes", "n", "typing")
    editor.select_step(0)
    positions = []
    for operation in (editor.undo, editor.undo, editor.redo, editor.redo):
        operation()
        positions.append((editor.step_index, editor.step.notes, editor.is_modified))
    assert positions == [(1, "", True), (0, "", False), (1, "", True), (1, "n", True)]


def test_every_offered_fact_gives_a_playable_question_and_a_true_check():
    for document in (*list_presets(), UNSTABLE):
        end = document.advance_steps(3)
        options = run_job(questions.list_fact_options(document, end))
        assert len(options) >= 5
        changed_flags = [option.has_changed for option in options]
        assert changed_flags == sorted(changed_flags, reverse=True)
        for option in (option for option in options if option.after):
            question = questions.create_question(option.expression, document, end)
            step = steps.create_network_step(
                document, play=(StepCommand(count=3),), question=question
            )
            played = play_lesson(reopen_lesson(steps.create_lesson("L", step)))[0].step.question
            assert played.answer.replace("\\", "").lstrip("+") == option.after.lstrip("+")
            for comparison in ("equals", "above", "below"):
                check = questions.create_check(option.expression, end, comparison)
                assert evaluate_check(check, end) and questions.describe_check(check)


def test_unfinished_lesson_reopens_with_an_error_at_each_field():
    question = questions.create_question("energy", UNSTABLE, UNSTABLE)
    step = steps.create_network_step(
        UNSTABLE,
        text="{enrgy}",
        after="E = {+energy}",
        equation=r"\foo",
        neurons=("N9",),
        play=(RunCommand(),),
        question=question,
        checks=(questions.create_check("state", UNSTABLE),),
        task=LessonTask(prompt="", goal=(), solution=(), reason=""),
    )
    slide = LessonStep(title="", slide="picture", picture=LessonPicture(data=b"x"))
    broken = LessonStep(title="", play=(FlipNeurons((9,)),))
    lesson = reopen_lesson(steps.create_lesson("L", step, slide, broken, LessonStep(title="")))
    reports = check_lesson(lesson)
    assert [set(report.errors) for report in reports] == [
        {"text", "equation", "neurons", "question.choices", "checks", "task.solution"},
        {"picture"},
        {"play"},
        {"setup"},
    ]
    assert reports[0].texts["after"] == "E = −3"


def test_checker_accepts_course_lessons_and_reruns_no_unchanged_moves():
    lesson, checker = read_lesson(get_lesson_path("energy")), LessonChecker()
    first = run_job(checker.check_lesson(lesson))
    second = run_job(checker.check_lesson(steps.update_step(lesson, 1, text="{neurons}")))
    assert not any(report.errors for report in first)
    assert [a is b for a, b in zip(first, second, strict=True)][:3] == [True, False, True]
    assert second[1].outcome is first[1].outcome
    assert np.array_equal(
        second[-1].outcome.documents["setup"].state, play_lesson(lesson)[-1].start.state
    )


def test_lecture_round_trips_through_the_editor():
    path = get_lesson_path("lecture")
    lecture, editor = read_lesson(path), LessonEditor(steps.create_lesson())
    editor.commit_lesson(replace(lecture, steps=lecture.steps[:1]), "title")
    for step in lecture.steps[1:]:
        editor.insert_steps((replace(step, notes=""),))
        editor.set_field("notes", step.notes, "typing")
    assert encode_lesson(editor.lesson).decode() == path.read_text("utf-8")
    for report in check_lesson(editor.lesson):
        assert not report.errors and report.step.notes, report.step.title
        assert report.step.slide or report.step.checks, report.step.title


def test_generated_step_titles_are_literal():
    text = "run_2 *final*"
    assert render_plain_text(steps.create_lesson(text).steps[0].title) == text
    step = steps.create_network_step(replace(THREE_NEURONS, title=text))
    assert render_plain_text(step.title) == text


def test_lesson_title_is_plain_text_of_its_title_slide():
    editor = LessonEditor(steps.create_lesson())
    for markup, expected in (("**Hebb**", "Hebb"), ("The weight w_ij", "The weight wᵢⱼ")):
        editor.set_field("title", markup, "typing")
        assert editor.lesson.title == expected
