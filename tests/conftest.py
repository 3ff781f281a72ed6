import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["fixtures.browsers", "fixtures.cluster", "fixtures.models", "fixtures.servers"]

# With models and dictionaries loaded, looking for cycles as often as usual takes minutes in all.
gc.set_threshold(200_000)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """No test reads the user's key or reaches their server."""
    monkeypatch.setenv("YIMING_RETRIES", "0")
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "YIMING_API_KEYS"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data, which is not part of the repository."""
    folder = Path(os.environ.get("YIMING_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data is absent; set YIMING_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def yiming():
    """Run the real command; assert its exit status; return the finished process."""

    def run(*arguments, status=0, stdin=None, **options):
        command = [sys.executable, "-m", "yiming", *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", check=False, **options
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
