"""The lesson facts of the ring."""

from core.document.facts import FactTable
from core.errors import InputError
from core.jobs import Job
from core.models.ring import measurements
from core.models.ring.document import RingDocument

FACTS = FactTable()


@FACTS.register("peak")
def get_peak(document: RingDocument) -> float:
    """The highest rate."""
    return document.peak


@FACTS.register("predicted-peak")
def predict_peak(document: RingDocument) -> float:
    """The highest steady rate, by theory."""
    if not document.steady_state:
        raise InputError("Theory predicts no peak: activity grows without bound.")
    return document.steady_state.peak


@FACTS.register("heading")
def get_heading(document: RingDocument) -> int:
    """The angle of the bump, in whole degrees."""
    return round(document.heading)


@FACTS.register("speed")
def get_speed(document: RingDocument) -> float:
    """The bump's speed in radians per time constant, to three decimals."""
    return round(document.speed, 3)


@FACTS.register("bump")
def has_bump(document: RingDocument) -> bool:
    """Whether there is a bump, with the cue off."""
    return document.has_bump and not document.remaining_cue_steps


@FACTS.register("active")
def count_active_neurons(document: RingDocument) -> int:
    """The neurons whose input is above 0."""
    return int((document.fields > 0).sum())


@FACTS.register("energy")
def get_energy(document: RingDocument) -> float:
    """The energy of the present rates."""
    return document.energy


@FACTS.register("runaway")
def has_diverged(document: RingDocument) -> bool:
    """Whether runaway activity stopped the run."""
    return document.has_diverged


def _estimate_search_cost(document: RingDocument) -> int:
    batch_cost = document.estimate_sweep_cost() * measurements.CUE_COUNT // 4
    return measurements.MAX_SETTLING_TIME * batch_cost


@FACTS.register("resting-points", _estimate_search_cost)
def count_resting_points(document: RingDocument) -> Job[int]:
    """The distinct headings at which the bump rests after 16 evenly spaced cues."""
    points = yield from measurements.find_resting_points(document)
    return len(points.headings)
