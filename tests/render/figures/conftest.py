import matplotlib.pyplot as plt
import pytest

from grokfilm.core.progress import Reporter


class Listener(Reporter):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


@pytest.fixture
def notes():
    return Listener()


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")
