import pytest


@pytest.fixture(scope="session")
def standard():
    from yiming.training.compact import synthesis

    return synthesis.standard_transcriptions()[::4]


@pytest.fixture(autouse=True)
def _little_made_up_data(monkeypatch, standard):
    few = standard[::4]
    monkeypatch.setattr("yiming.training.compact.synthesis.standard_transcriptions", lambda: few)
    monkeypatch.setattr("yiming.training.compact.mixture._MADE_UP", 200)
    monkeypatch.setattr("yiming.training.compact.adaptation._REPLAYED", 200)
