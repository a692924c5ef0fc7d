"""Answers small requests from asyncio while a long kernel runs in the background."""

import asyncio

import ferry

SOURCE = "kernel void find(global uint *found) { if (get_global_id(0) == 12345) *found = 1; }"


async def main() -> None:
    background, urgent = ferry.Queue(priority="background"), ferry.Queue(priority="interactive")
    job = background.launch(ferry.Kernel(SOURCE), 2**52, found=ferry.zeros(1, "uint32"))

    for frame in range(10):
        squares = ferry.arange(frame + 1, dtype="int32", device=urgent) ** 2
        await squares.event()
        assert squares[-1] == frame**2
        await asyncio.sleep(1 / 60)

    print(f"10 frames were served, with {job.progress():.1e} of the long job done")
    assert not job.done()
    job.cancel()


asyncio.run(main())
