"""Ctrl-C, exit and fork, each in a process of its own."""

import os

import pytest
from helpers import run_script

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these use Unix's signals and fork")

CTRL_C = """
import os, signal, threading
def interrupted(call):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        return True
"""


def test_ctrl_c_cancels_whatever_a_call_waits_for():
    script = """
queue, other = ferry.Queue(), ferry.Queue(priority="interactive")
for call in [
    lambda: job.wait(),
    lambda: job.wait(1000),
    queue.finish,
    lambda: np.asarray(x),
    lambda: x[x > 0],
    lambda: (x.to_device(other) + 1).sum(),
    lambda: ferry.linalg.det(x.reshape(1, 1).astype("float32")),
]:
    job, x = start_endless(queue)
    assert interrupted(call)
    try:
        job.wait()
    except ferry.CancelledError:
        print(ferry.arange(4, device=queue).sum())
"""
    assert run_script(CTRL_C + script) == "6\n" * 7


def test_ctrl_c_stops_a_search_and_a_split(tmp_path):
    script = """
search = ferry.Search("int score(ulong i) { return i % 7; }", range(2**64), "max", checkpoint="c")
assert interrupted(search.wait)
try:
    search.wait()
except ferry.CancelledError:
    print(os.path.exists("c"))
import time
assert interrupted(lambda: ferry.split(lambda *_: time.sleep(0.1), range(2**60), "cpu"))
"""
    assert run_script(CTRL_C + script, tmp_path) == "True\n"


def test_exit_is_clean_with_work_and_callbacks_pending(tmp_path):
    script = """
        import threading, time
        search = ferry.Search("int score(ulong i) { return 1; }", range(2**64), "max", checkpoint="c")
        job, x = start_endless(ferry.Queue(priority="background"))
        job.add_done_callback(print)
        threading.Thread(target=job.wait, daemon=True).start()
        lent, taken = np.from_dlpack(ferry.ones(2, device="cpu")), ferry.from_dlpack(np.ones(2))
        done = ferry.ones(2).event()
        done.wait()
        done.add_done_callback(lambda _: (time.sleep(0.2), print("due")))
    """
    assert run_script(script, tmp_path) == "due\n"
    assert (tmp_path / "c").exists()


def test_a_forked_child_gets_errors():
    script = """
        import os, sys, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        x = ferry.arange(3)
        event = x.event()
        event.add_done_callback(lambda _: None)
        search = ferry.Search("int score(ulong i) { return 1; }", range(2**64), "max")
        if os.fork() == 0:
            for call in [x.sum, x.tolist, event.wait, search.wait, search.progress, ferry.Queue]:
                try:
                    call()
                except ferry.DeviceLostError as error:
                    print("forked" in str(error))
            sys.exit()
        print(os.wait()[1], x.sum())
    """
    assert run_script(script) == "True\n" * 6 + "0 3\n"
