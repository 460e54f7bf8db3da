import pytest

from sparsecoda.datasets import simulate


@pytest.fixture(scope="session")
def study():
    """Two visits of 50 subjects, with 30 features."""
    return simulate(50, 30, visits=2).data
