import itertools

import numpy as np
import pytest

import ferry

TABLE = np.random.default_rng(1).integers(-99, 99, (3, 5), "int32")
SCORE = """int score(const uint *digit, global const int *table, int best) {
    return table[digit[0]] + table[5 + digit[1]] * table[10 + digit[2]] + best;
}"""
THIRDS = "bool score(ulong i) { return i % 3 == 0; }"


@pytest.mark.parametrize("table", [TABLE, np.asfortranarray(TABLE), TABLE.tolist(), "on a device"])
def test_the_best_points_of_digits(table):
    table = ferry.asarray(TABLE) if isinstance(table, str) else table
    score = ferry.Score(SCORE).bind(table=table, best=1000)
    outcome = ferry.Search(score, ferry.Digits([5] * 3), "max", best=3).wait()
    points = [
        ferry.Point(index, (a, b, c), TABLE[0, a] + TABLE[1, b] * TABLE[2, c] + 1000)
        for index, (c, b, a) in enumerate(itertools.product(range(5), repeat=3))
    ]
    assert outcome.best == sorted(points, key=lambda point: -point.value)[:3]
    assert (outcome.value, outcome.points) == (outcome.best[0].value, 125)


def test_goals_over_a_range():
    def run(goal, indices):
        return ferry.Search(THIRDS, indices, goal, devices=["cpu"], priority="background").wait()

    assert run("count", range(100)).value == 34
    assert run("first", range(2**64 - 3, 2**64)).best == [ferry.Point(2**64 - 1, (), 1)]
    assert run("first", range(1, 3)).value is None
    assert run("sum", range(9)).shares == [ferry.Share("cpu", 9, None)]


def test_progress_cancelling_and_resuming(tmp_path):
    def start():
        return ferry.Search(THIRDS, range(2**62), "count", checkpoint=tmp_path / "state")

    with start() as search:
        while (progress := search.progress()).done == 0:
            assert search.wait(0.01) is None
    assert 0 < progress.fraction < 1 and progress.value > 0
    with pytest.raises(ferry.CancelledError):
        search.wait()
    with start() as again:
        assert again.progress().done >= progress.done
    with pytest.raises(OSError, match="state"):
        ferry.Search(THIRDS, range(5), "count", checkpoint=tmp_path / "state")


def test_mistakes():
    with pytest.raises(TypeError, match="no argument for `table`"):
        ferry.Search(SCORE, ferry.Digits([5] * 3), "max")
    with pytest.raises(TypeError, match="takes int32, and got int64"):
        ferry.Score(SCORE).bind(TABLE.astype("int64"), 0)
    with pytest.raises(ferry.FaultError, match="out of bounds"):
        ferry.Search(ferry.Score(SCORE).bind(TABLE, 0), ferry.Digits([6] * 3), "max").wait()
    with pytest.raises(ValueError, match="step"):
        ferry.Search(THIRDS, range(0, 9, 2), "max")
    with pytest.raises(ValueError, match="most"):
        ferry.Search(THIRDS, range(9), "most")
    with pytest.raises(TypeError, match="a space is"):
        ferry.Search(THIRDS, 9, "max")


def test_a_split_covers_its_range_once():
    chunks = []
    shares = ferry.split(lambda chunk, _: chunks.append(chunk), range(5, 900), "cpu", step=8)
    assert sorted(itertools.chain(*chunks)) == list(range(5, 900))
    assert all(chunk.start % 8 == 5 for chunk in chunks)
    assert shares == [ferry.Share("cpu", 895, None)]
    with pytest.raises(TypeError, match="a range"):
        ferry.split(print, 9, "cpu")
    with pytest.raises(ZeroDivisionError):
        ferry.split(lambda *_: 1 / 0, range(9), "cpu")
