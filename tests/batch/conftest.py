import pytest

from ja_solver.batch import processes, workers


@pytest.fixture(scope="module")
def warm_workers():
    """Let child processes live on from run to run, since starting them takes most of these tests' time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "end_idle", lambda: None)
        yield
    processes.end_idle()
