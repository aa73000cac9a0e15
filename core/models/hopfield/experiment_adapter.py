"""Conversions from a document to an experiment's subject, and from a trial to a document."""

from msgspec.structs import replace

from core.analysis.experiments.experiment import UserNetwork
from core.analysis.experiments.trial import ExperimentTrial, NetworkSetup, anneal_cues
from core.document.document import Document
from core.hopfield.transforms import find_dead_neurons
from core.jobs import Job, run_job
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.layouts import find_most_square_shape
from core.models.hopfield.presets import create_network

_MAX_GRAPH_NEURONS = 20  # larger states are easier to compare with memories as images


def create_experiment_subject(document: Document | None) -> UserNetwork | None:
    """Return the network of `document` without clamping or sequence weights, or None."""
    if not isinstance(document, HopfieldDocument):
        return None
    dead_mask = find_dead_neurons(document.transforms, document.size)
    return UserNetwork(
        document.network.with_changes(clamped=None, sequence=None), document.memory_names, dead_mask
    )


def create_trial_document(
    trial: ExperimentTrial, title: str, user_document: Document | None = None
) -> HopfieldDocument:
    """Return a document with the network and cue of `trial`, whose run reproduces it exactly."""
    schedule = trial.schedule
    if trial.setup:
        document = _build_setup_document(trial.setup, schedule.seed)
    else:
        assert isinstance(user_document, HopfieldDocument)
        document = replace(user_document, clamped=None, sequence=0.0)
    return replace(
        document.with_cue(trial.cue.generate_state(document.patterns, schedule.seed)),
        title=title,
        update=schedule.update,
        order=(),
        temperature=schedule.temperature,
        cooling=False,
        seed=schedule.seed,
    )


def anneal_trial_document(
    trial: ExperimentTrial, initial_document: HopfieldDocument
) -> Job[HopfieldDocument]:
    """Run all annealing stages of `trial`; return the document before the last run at T = 0."""
    states = yield from anneal_cues(
        initial_document.network, initial_document.state[None], trial.schedule, trial.stages
    )
    return replace(initial_document.with_cue(states[0]), temperature=0.0)


def _build_setup_document(setup: NetworkSetup, seed: int) -> HopfieldDocument:
    empty_document = create_network(setup.neuron_count)
    rows, columns = find_most_square_shape(setup.neuron_count)
    if setup.neuron_count > _MAX_GRAPH_NEURONS and columns <= 4 * rows:
        empty_document = replace(empty_document, layout="picture", shape=(rows, columns))
    strength, delay = setup.sequence or (empty_document.sequence, empty_document.delay)
    return replace(
        empty_document,
        memories=run_job(setup.generate_patterns(seed)),
        memory_names=tuple(f"#{k + 1}" for k in range(setup.memory_count)),
        rule=setup.rule,
        units=setup.units,
        ties=setup.ties,
        self_connections=setup.self_connections,
        transforms=setup.create_transforms(seed),
        sequence=strength,
        delay=delay,
    )
