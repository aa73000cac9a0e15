"""Neuron indices (the outputs, then their inputs) and the range of the weights."""

POST, PRE = 0, 1  # the first input is `PRE` if there is one output
MAX_WEIGHT = 100.0  # a weight of this magnitude ends the run
DECIMAL_PLACES = 6  # so that a decayed weight is displayed as 0, not 9e−10


def round_negligible(value: float) -> float:
    """Return 0 if `value` is 0 to `DECIMAL_PLACES`, and otherwise `value` itself."""
    return value if round(value, DECIMAL_PLACES) else 0.0
