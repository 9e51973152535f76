import os
import signal
import subprocess
import sys

import psutil
import pytest

from grokfilm.core.errors import UserError
from grokfilm.core.workers import Lost, share_cores, work_locally


def test_threads_add_up_to_the_cores_allowed(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert share_cores(20) == [1] * 8
    assert share_cores(3) == share_cores(20, workers=3) == [3, 3, 2]
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert share_cores(1) == [2]
    with pytest.raises(UserError, match="from 1 to 8, not 9"):
        share_cores(20, workers=9)


def test_a_dead_process_loses_only_its_own_job():
    def work(job, reporter):
        if job == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        return os.environ["OMP_NUM_THREADS"]

    results = dict(pair for batch in work_locally(work, range(5), [3, 3]) for pair in batch)
    lost = results.pop(1)
    assert isinstance(lost, Lost) and "SIGKILL" in lost.cause
    assert results == dict.fromkeys([0, 2, 3, 4], "3")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(ending):
    script = """
import os, signal, time
from contextlib import closing
from grokfilm.core.workers import work_locally
signal.signal(signal.SIGINT, signal.default_int_handler)
def work(job, reporter):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)
with closing(work_locally(work, range(4), [1, 1])) as batches:
    list(batches)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        workers = {int(parent.stdout.readline()) for _ in range(2)}
        assert workers <= {child.pid for child in psutil.Process(parent.pid).children()}
        parent.send_signal(ending)
        # The pipe ends only when every process that inherited it has gone.
        assert parent.communicate(timeout=120)[0] == b""
