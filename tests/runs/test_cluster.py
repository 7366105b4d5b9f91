"""Against a real scheduler and two worker processes, which listen on loopback alone."""

import importlib
import json
import os
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

from cogvsa import lab
from cogvsa.errors import CogvsaError, InvalidValueError, MismatchError
from cogvsa.lab.runs.plans import plan
from cogvsa.lab.runs.running import carry_out
from cogvsa.lab.runs.workers import spread
from cogvsa.lab.storage.fingerprints import versions

distributed = pytest.importorskip("distributed")

# Dask would otherwise ask the system for the route to a public address, to learn its own.
DASK = (
    "import distributed.utils; distributed.utils._get_ip = lambda *_, **__: '127.0.0.1';"
    "from dask.__main__ import main; main()"
)
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home, processes = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        command = [sys.executable, "-c", DASK, *arguments, *LOOPBACK]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        settings = {
            "DASK_TEMPORARY_DIRECTORY": str(home),
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
        }
        processes.append(subprocess.Popen(command, cwd=home, env=os.environ | settings, **quiet))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        while not (home / "scheduler.json").exists() or not (home / "scheduler.json").read_text():
            assert processes[0].poll() is None
            time.sleep(0.1)
        address = json.loads((home / "scheduler.json").read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            with pytest.raises(CogvsaError, match="it is a Worker"):
                spread([int], cluster=next(iter(client.nthreads())))
        for process in processes:
            sockets = psutil.Process(process.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        yield SimpleNamespace(address=address, scheduler=processes[0], workers=processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(params=["closed", "listening"])
def silent(monkeypatch, request):
    """The address of a port of our own, which never answers."""
    monkeypatch.setattr("cogvsa.lab.runs.cluster.PATIENCE", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if request.param == "listening":
            held.listen()
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


def test_an_unreachable_scheduler_gets_a_message_and_leaves_nothing(study, silent):
    with pytest.raises(CogvsaError, match=f"Cannot reach a Dask scheduler at {silent}"):
        study.run(cluster=silent, out="out")
    with pytest.raises(CogvsaError, match="Cannot reach"):
        lab.reproduce(["hanoi"], cluster=silent, out="out")
    assert not Path("out").exists()
    with pytest.raises(InvalidValueError, match="The cluster is ''"):
        study.run(cluster="")


def test_a_web_server_is_not_taken_for_a_scheduler(monkeypatch):
    """A dashboard's port is easily given in place of the scheduler's."""
    monkeypatch.setattr("cogvsa.lab.runs.cluster.PATIENCE", 0.5)

    class Refusal(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        for scheme in ("tcp", "http"):
            with pytest.raises(CogvsaError, match="Cannot reach a Dask scheduler"):
                spread([int], cluster=f"{scheme}://127.0.0.1:{server.server_address[1]}")


def test_without_dask_the_extra_is_named(study, silent, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CogvsaError, match=r"pip install .*\[cluster\]"):
        study.run(cluster=silent)


@pytest.mark.usefixtures("undrawn")
def test_one_cluster_through_files_that_it_lacks_a_dead_worker_and_its_own_end(
    cluster, study, tables, monkeypatch
):
    """The steps share one test because they use the cluster up, and starting one is slow."""
    there = {"cluster": cluster.address}

    # A user's files, which are gone by the time that the workers need them.
    study.run(subjects=6, out="here")
    planned = plan(study.experiment, study.model, backend="ideal", subjects=6)
    study.home.rename("away")
    study.builds()
    carry_out(planned, out="there", **there)
    assert tables("there") == tables("here")
    assert {process for _, process in study.builds()} == {each.pid for each in cluster.workers}
    shutil.move("away", study.home)

    # A module that was imported in the usual way, and a built-in model.
    Path("only_here.py").write_text("def answer():\n    return 42\n")
    monkeypatch.syspath_prepend(study.root)
    assert spread([importlib.import_module("only_here").answer], **there) == [42]
    small = partial(lab.run, "hanoi", backend="ideal", subjects=2, trials=1, example=False)
    pd.testing.assert_frame_equal(small(**there).trials, small(workers=1).trials, check_exact=True)

    # A sweep and a fit.
    study.edit("model.py", "1e999", "2")
    files = study.experiment, study.model
    sweep = partial(lab.sweep, *files, parameters={"gain": [0.5, 1]}, subjects=1, backend="ideal")
    assert sweep(**there).to_dict() == sweep(workers=1).to_dict()
    fit = partial(lab.fit, *files, evaluations=12, subjects=1, bootstrap=0, confirm=False)
    study.log.write_text("")
    found = fit(**there)
    assert {str(each.pid) for each in cluster.workers} <= set(study.log.read_text().split())
    assert found.to_dict() == fit(workers=1).to_dict()
    study.log.write_text("")

    # Mistakes come back as messages.
    with pytest.raises(CogvsaError, match="cannot import only_here"):
        spread([partial(importlib.import_module, "only_here")], **there)
    with monkeypatch.context() as other:
        other.setattr("cogvsa.lab.runs.shipping.versions", lambda: versions() | {"numpy": "0.1"})
        with pytest.raises(MismatchError, match=r"A worker has numpy .* this program has 0.1"):
            study.run(**there)

    # A worker dies in the middle of a subject.
    study.die_in(4)
    study.run(subjects=6, out="bereaved", **there)
    assert [each.poll() for each in cluster.workers].count(-9) == 1
    assert tables("bereaved") == tables("here")

    # The scheduler dies.
    def end_it(done, total):
        if done == 2:
            cluster.scheduler.kill()

    monkeypatch.setattr("cogvsa.lab.runs.cluster.PATIENCE", 2)
    with pytest.raises(CogvsaError, match="went away"):
        spread([int, int, partial(time.sleep, 60)], progress=end_it, **there)
