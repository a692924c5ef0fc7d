import asyncio
import queue
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import start_endless

import ferry


def test_urgent_work_passes_a_long_job_which_can_be_cancelled():
    background = ferry.Queue(priority="background", share=0.5)
    assert (background.priority, background.share) == ("background", 0.5)
    job, _ = start_endless(background)
    urgent = ferry.arange(4, device=ferry.Queue(priority="interactive")) + 1
    assert urgent.sum() == 10 and urgent.queue.priority == "interactive"
    while job.progress() == 0:
        assert not job.wait(0.01)
    assert not job.done() and job.progress() < 1 and job.timings() is None
    job.cancel()
    with pytest.raises(ferry.CancelledError):
        job.wait()
    assert job.timings().slices >= 1


def test_queues_wait_for_events_and_cancel_all():
    first, second = ferry.Queue(), ferry.Queue(timed=True)
    x = ferry.arange(4, device=second)
    assert x.event().wait() and x.event().timings().slices == 1
    job, _ = start_endless(first)
    second.after(job)
    x += 1
    assert not second.event().wait(0.02)
    first.cancel()
    with pytest.raises(ferry.CancelledError):
        second.finish()
    assert ferry.arange(4, device=second).sum() == 6


@pytest.mark.parametrize("options", [{"priority": "urgent"}, {"share": 0}, {"share": 1.5}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ferry.Queue(**options)


def test_callbacks_may_use_ferry_and_may_raise(monkeypatch):
    news = queue.SimpleQueue()
    monkeypatch.setattr(sys, "unraisablehook", lambda raised: news.put(raised.exc_type))
    job, _ = start_endless(ferry.Queue())
    job.add_done_callback(lambda event: event.wait())
    job.add_done_callback(lambda event: news.put((event is job, ferry.arange(4).sum())))
    job.cancel()
    assert [news.get(timeout=60) for _ in range(2)] == [ferry.CancelledError, (True, 6)]
    with pytest.raises(TypeError, match="callable"):
        job.add_done_callback(None)


def test_an_event_can_be_awaited():
    async def main():
        x = ferry.arange(4) * 2
        await x.event()
        assert x.event().done()
        job, _ = start_endless(ferry.Queue())
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(job, 0.02)
        with pytest.raises(ferry.CancelledError):
            await job

    asyncio.run(main())


@pytest.mark.parametrize("wait", [lambda job, x: job.wait(), lambda job, x: x.sum()])
def test_a_wait_lets_other_threads_run(wait):
    job, x = start_endless(ferry.Queue())
    canceller = threading.Thread(target=lambda: (time.sleep(0.1), job.cancel()))
    canceller.start()
    with pytest.raises(ferry.CancelledError):
        wait(job, x)
    canceller.join()


def test_threads_share_a_kernel_and_an_array():
    count = ferry.Kernel("kernel void count(global int *n) { *n += 1; }")
    n = ferry.zeros(1, "int32")
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: count(1, n=n).wait(), range(200)))
    assert n.item() == 200


@pytest.mark.parametrize("step", [1, 2])
def test_threads_that_write_different_elements_lose_nothing(step):
    owners = ferry.arange(256) % 4
    with ThreadPoolExecutor(4) as pool:
        for _ in range(20):
            a = ferry.full(256 * step, -1)[::step]
            list(pool.map(a.__setitem__, [owners == k for k in range(4)], range(4)))
            assert (a == owners).all()


def test_an_array_gives_the_queue_that_it_was_made_in():
    own = ferry.Queue()
    assert {own: 1}[ferry.ones(1, device=own).queue] == 1
    assert ferry.ones(1).queue == ferry.ones(1).queue != own
