from core.numbers import format_vector


def test_vector_is_rounded_and_truncated():
    assert format_vector([4, 2.5, -2]) == "(4, 2.5, −2)"
    assert format_vector([1.2345, -0.0001], decimal_places=2) == "(1.23, 0)"
    assert format_vector([1.2345, 2, 3], max_count=2, digits=3) == "(1.23, 2, …)"
