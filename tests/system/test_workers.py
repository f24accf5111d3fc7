"""A worker that ends badly is reported with its real cause."""

import os
import signal

import pytest

from crawler.engine.settings import NetworkSettings
from orchestration.workers import WorkerDiedError, scan_in_processes
from warehouse.store.store import Store


class EndsOnArrival:
    """Makes the call in the worker, as its arguments are unpickled."""

    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        (None, r"failed \(TypeError: expected string"),
        (EndsOnArrival(signal.raise_signal, signal.SIGKILL), "was killed, perhaps for lack of memory"),
        (EndsOnArrival(signal.raise_signal, signal.SIGHUP), "was ended by SIGHUP"),
        (EndsOnArrival(os._exit, 3), "ended with exit code 3"),
    ],
)
def test_cause(tmp_path, sweep, cause):
    with pytest.raises(WorkerDiedError, match=cause):
        scan_in_processes(Store.open_or_create(tmp_path), sweep, 1, NetworkSettings(), bool, 1, None)
