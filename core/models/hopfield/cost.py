"""Cost estimates for a Hopfield document, in operations of about a nanosecond."""

from core.hopfield.rules import Bounded, Dense, Perceptron, Projection
from core.hopfield.transforms import Unlearning
from core.models.hopfield.network_builder import NetworkInputs

_LEARNING_FIELDS = {"model", "memories", "rule", "units", "given", "self_connections"}
_TYPICAL_EPOCHS = 100  # perceptron training stops when it converges


def estimate_sweep_cost(inputs: NetworkInputs) -> int:
    has_matrix = inputs.given is not None or inputs.transforms or inputs.rule.needs_matrix
    inputs_per_neuron = len(inputs.patterns) * (10 if isinstance(inputs.rule, Dense) else 1)
    return 150_000 + inputs.size * (100 + inputs_per_neuron + (inputs.size if has_matrix else 0))


def estimate_derivation_cost(inputs: NetworkInputs, changed_fields: set[str]) -> int:
    """The cost of deriving the network, if it was cached before `changed_fields` changed."""
    is_relearned = bool(changed_fields & _LEARNING_FIELDS)
    cost = _estimate_learning_cost(inputs) if is_relearned else 0
    if inputs.has_weights and (is_relearned or "transforms" in changed_fields):
        dream_count = sum(t.dreams for t in inputs.transforms if isinstance(t, Unlearning))
        cost += 40 * inputs.size**2 * len(inputs.transforms) + dream_count * (
            600_000 + 8 * inputs.size**2
        )
    return cost


def _estimate_learning_cost(inputs: NetworkInputs) -> int:
    count, size = len(inputs.patterns), inputs.size
    cost = 5 * count * size + (0 if inputs.given is None else 20 * size**2)
    if isinstance(inputs.rule, Projection):
        return cost + count * size * min(count, size) // 2
    if inputs.rule.needs_matrix:
        epochs = (
            min(inputs.rule.epochs, _TYPICAL_EPOCHS) if isinstance(inputs.rule, Perceptron) else 1
        )
        pattern_cost = 10_000 + (size**2 if isinstance(inputs.rule, Bounded) else size**2 // 10)
        return cost + 20 * size**2 + epochs * count * pattern_cost
    return cost
