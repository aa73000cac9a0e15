"""The views and actions for storing and recalling memories."""

from functools import lru_cache

from core.hopfield.rules import Rule
from core.models.hopfield import cues, memories, stability_report, typed_patterns
from core.models.hopfield.document import HopfieldDocument
from core.patterns.sets import PATTERN_SET_LABELS
from gui.models.hopfield.memories import commands
from gui.models.hopfield.memories.last_edits import (
    create_dialog_handler,
    create_repeat_handler,
    open_noise_dialog,
)
from gui.shell.context import WindowContext
from gui.shell.registry import ActionSpec, Feature, ViewSpec, match_exact_model
from gui.shell.session import Session
lazy from gui.models.hopfield.memories.diagnosis_view import MemoryDiagnosisView
lazy from gui.models.hopfield.memories.dialogs import BlendDialog, NewPictureDialog
lazy from gui.models.hopfield.memories.panel import MemoriesPanel
lazy from gui.models.hopfield.memories.rule_comparison import RuleComparisonView
lazy from gui.models.hopfield.memories.run_summary import OverlapPlot, RunSummaryView

is_hopfield = match_exact_model(HopfieldDocument)


def has_memories(session: Session) -> bool:
    return is_hopfield(session) and session.get_document(HopfieldDocument).memories is not None


def is_picture_network(session: Session) -> bool:
    return memories.PictureEdit.can_apply(session.document)


def _store_state(window: WindowContext) -> None:
    def show_memories() -> None:
        if not window.session.player:
            window.panel_area.show_view("memories")

    edit = memories.StoreState() if window.session.player else typed_patterns.EnterMemories()
    window.session.apply_edit(edit, on_applied=show_memories)


def _focus_state_field(window: WindowContext) -> None:
    window.panel_area.show_view("memories")
    state_field = window.get_view("memories", MemoriesPanel).state_field
    state_field.setFocus()
    state_field.selectAll()


def _create_pattern_set_action(name: str) -> ActionSpec:
    def store_pattern_set(window: WindowContext) -> None:
        window.session.apply_edit(memories.StoreSet(name))

    tooltip = f"Store the built-in {PATTERN_SET_LABELS[name].lower()}, drawn at this network's size"
    return ActionSpec(
        f"add-{name}",
        PATTERN_SET_LABELS[name],
        store_pattern_set,
        "Memories/Add",
        tooltip,
        section=10,
        is_applicable=is_picture_network,
    )


def _create_rule_action(rule: Rule) -> ActionSpec:
    title = stability_report.get_rule_title(rule)
    get_rule_error = lru_cache(maxsize=1)(stability_report.get_rule_error)  # queried each frame

    def get_configured_rule(session: Session) -> Rule:
        return stability_report.get_configured_rule(session.get_document(HopfieldDocument), rule)

    def get_unavailable_reason(session: Session) -> str:
        return get_rule_error(session.get_document(HopfieldDocument), rule)

    return ActionSpec(
        "rule-" + "-".join(title.lower().replace(",", "").split()),
        title,
        lambda window: commands.apply_learning_rule(
            window.session, get_configured_rule(window.session)
        ),
        "Memories/Rule",
        f"{rule.help}\n{rule.equation}",
        section=40,
        is_applicable=is_hopfield,
        is_enabled=lambda session: not get_unavailable_reason(session),
        is_checked=lambda window: (
            get_configured_rule(window.session)
            is window.session.get_document(HopfieldDocument).rule
        ),
        get_text=lambda session: " · ".join(filter(None, [title, get_unavailable_reason(session)])),
    )


ADD_MENU, CUE_MENU = "Memories/Add", "Memories/Cue"
FEATURE = Feature(
    views=(
        ViewSpec(
            "memories",
            "Memories",
            "left",
            lambda session: MemoriesPanel(session),
            "What the network has stored",
            is_applicable=is_hopfield,
            order=20,
            is_preferred=lambda session: has_memories(session) or is_picture_network(session),
        ),
        ViewSpec(
            "overlaps",
            "Overlaps",
            "middle",
            lambda session: OverlapPlot(session),
            "How like each memory the state is, over time",
            is_applicable=has_memories,
            order=32,
            has_table=True,
        ),
        ViewSpec(
            "this-run",
            "This run",
            "bottom",
            lambda session: RunSummaryView(session),
            "The cue, the state and the nearest memory",
            is_applicable=has_memories,
            order=20,
            is_preferred=is_picture_network,
            reveals_answer=True,
        ),
        ViewSpec(
            "why",
            "Why?",
            "stage",
            lambda session: MemoryDiagnosisView(session),
            "Why a memory holds or fails",
            is_applicable=has_memories,
            order=20,
            reveals_answer=True,
            hides_right=True,
            has_table=True,
        ),
        ViewSpec(
            "rules",
            "Rules",
            "stage",
            lambda session: RuleComparisonView(session),
            "This cue under each learning rule",
            is_applicable=has_memories,
            order=22,
            reveals_answer=True,
            hides_right=True,
        ),
    ),
    actions=(
        ActionSpec(
            "new-picture-network",
            "Picture network…",
            lambda window: NewPictureDialog(window),
            "File",
            "Rows and columns of neurons, up to 1024 × 1024, blank or with memories",
            shortcuts="Ctrl+Shift+N",
            section=12,
            creates=HopfieldDocument,
            needs_network=False,
        ),
        ActionSpec(
            "type-pattern",
            "Type a pattern…",
            _focus_state_field,
            "Memories",
            "Type or paste the state, such as +-+-. Shift+Return stores it",
            shortcuts="Ctrl+T",
            section=10,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "store",
            "Store the state",
            _store_state,
            "Memories",
            "Store the present state as a memory",
            shortcuts="Shift+M",
            section=10,
            is_applicable=is_hopfield,
        ),
        *map(_create_pattern_set_action, PATTERN_SET_LABELS),
        ActionSpec(
            "add-characters",
            "Typed characters…",
            create_dialog_handler(memories.StoreCharacters, "Store characters", "Store"),
            ADD_MENU,
            "Store letters or symbols that you type",
            section=20,
            is_applicable=is_picture_network,
        ),
        ActionSpec(
            "add-random",
            "Random patterns…",
            create_dialog_handler(memories.StoreRandom, "Store random patterns", "Store"),
            ADD_MENU,
            "Store patterns with a chosen share of neurons on",
            section=20,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "add-orthogonal",
            "Orthogonal patterns…",
            create_dialog_handler(memories.StoreOrthogonal, "Store orthogonal patterns", "Store"),
            ADD_MENU,
            "Store patterns that do not overlap one another",
            section=20,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "add-files",
            "From files…",
            lambda window: window.action_manager.trigger_action("import"),
            ADD_MENU,
            "Store pictures, text grids, tables or arrays",
            section=30,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "add-noise",
            "Add noise",
            create_repeat_handler(cues.AddNoise),
            CUE_MENU,
            "Flip a quarter of the neurons, or as many as you last chose",
            shortcuts="N",
            section=20,
            is_applicable=is_hopfield,
            toolbar="tools",
        ),
        ActionSpec(
            "choose-noise",
            "Noise…",
            open_noise_dialog,
            CUE_MENU,
            "Choose how many neurons to flip",
            section=20,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "mask",
            "Mask",
            create_repeat_handler(cues.MaskState),
            CUE_MENU,
            "Hide the lower half, or the part that you last chose",
            shortcuts="M",
            section=20,
            is_applicable=is_picture_network,
            toolbar="tools",
        ),
        ActionSpec(
            "choose-mask",
            "Mask a part…",
            create_dialog_handler(cues.MaskState, "Mask a part", "Mask"),
            CUE_MENU,
            "Choose which part to hide, and with what",
            section=20,
            is_applicable=is_picture_network,
        ),
        ActionSpec(
            "invert",
            "Invert",
            create_repeat_handler(cues.InvertState),
            CUE_MENU,
            "Flip every neuron",
            section=30,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "shift",
            "Shift…",
            create_dialog_handler(cues.ShiftState, "Shift the picture", "Shift"),
            CUE_MENU,
            "Move the picture by whole cells",
            section=30,
            is_applicable=is_picture_network,
        ),
        ActionSpec(
            "blend",
            "Blend memories…",
            lambda window: BlendDialog(window),
            CUE_MENU,
            "Let memories vote on each cell",
            section=30,
            is_applicable=is_hopfield,
            is_enabled=lambda session: len(session.get_document(HopfieldDocument).memory_names) > 1,
        ),
        ActionSpec(
            "random-state",
            "Random state",
            create_repeat_handler(cues.RandomizeState),
            CUE_MENU,
            "Toss a coin for every neuron",
            shortcuts="Shift+N",
            section=30,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "blank",
            "Clear",
            create_repeat_handler(cues.ClearState),
            CUE_MENU,
            "Turn every neuron off, to paint afresh",
            section=30,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "cue-file",
            "From a file…",
            lambda window: window.action_manager.trigger_action("import-cue"),
            CUE_MENU,
            "Take a picture or a pattern as the cue",
            section=40,
            is_applicable=is_hopfield,
        ),
        *map(_create_rule_action, stability_report.get_rule_choices()),
        ActionSpec(
            "rule-settings",
            "Settings…",
            commands.open_rule_settings_dialog,
            "Memories/Rule",
            "The parameters of this rule, or the conventions if it has none",
            section=50,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "compare-rules",
            "Compare side by side",
            lambda window: window.panel_area.show_view("rules"),
            "Memories/Rule",
            "Try each rule on this cue",
            section=50,
            is_applicable=is_hopfield,
            is_enabled=has_memories,
        ),
        ActionSpec(
            "explain-memory",
            "Why does it hold or fail?",
            lambda window: window.panel_area.show_view("why"),
            "Memories",
            "The signal and crosstalk of the nearest memory",
            section=50,
            is_applicable=is_hopfield,
            is_enabled=has_memories,
        ),
    ),
)
