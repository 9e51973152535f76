import pytest

from grokfilm import api

# The smallest recipe that shows all three phases.
GROKS = {"modulus": 31, "train_fraction": 0.55, "d_model": 64, "neurons": 128, "lr": 1e-2, "steps": 1200}
MEMORISES = {"modulus": 23, "d_model": 32, "neurons": 64, "lr": 1e-2, "weight_decay": 0, "steps": 300}


def trained(factory, name, settings):
    folder = factory.mktemp(name)
    api.train(folder, device="cpu", **settings)
    return api.analyse(folder)


@pytest.fixture(scope="session")
def grokked(tmp_path_factory):
    return trained(tmp_path_factory, "grokked", GROKS)


@pytest.fixture(scope="session")
def memorised(tmp_path_factory):
    return trained(tmp_path_factory, "memorised", MEMORISES)
