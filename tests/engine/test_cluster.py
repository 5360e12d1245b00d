import contextlib
import subprocess
import sys

import pytest

from tests.browser import free_port
from tests.building import ROOT, cli, command, name_table, wait_for, write_inputs
from tests.toy_maskers import spec

pytestmark = pytest.mark.slow


@contextlib.contextmanager
def started(arguments):
    with subprocess.Popen(arguments, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def dask(*arguments):
    return started(
        [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
    )


def test_a_cluster_that_loses_a_worker_gives_a_local_runs_outcomes(tmp_path):
    import distributed

    port = free_port()
    address, log = f"tcp://127.0.0.1:{port}", tmp_path / "workers.txt"
    run = ("run", *write_inputs(tmp_path, name_table(A=200, B=200)), "--masker", spec("paced", batch=16), "--no-cache")
    worker = ("worker", address, "--nthreads", "1", "--no-nanny")
    with dask("scheduler", "--port", str(port)), dask(*worker) as doomed, dask(*worker) as survivor:
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        with started(command(*run, "--scheduler", address, "--out", tmp_path / "cluster")) as audit:
            wait_for(lambda: log.exists() and log.read_text().split().count(str(doomed.pid)) >= 3)
            doomed.kill()
            assert audit.poll() is None
            assert audit.wait() == 0
    assert set(log.read_text().split()) == {str(doomed.pid), str(survivor.pid)}
    cli(*run, "--out", tmp_path / "local")
    assert (tmp_path / "cluster/outcomes.csv").read_bytes() == (tmp_path / "local/outcomes.csv").read_bytes()
