import re

import numpy as np
import pytest
from helpers import same

import ferry

SOURCE = """
typedef struct { float3 place; uint id; } Particle;

kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}
kernel void number(global long *ids, int offset) {
    size_t x = get_global_id(0), y = get_global_id(1);
    ids[(y - get_global_offset(1)) * 3 + x - get_global_offset(0)] = y * 10 + x + offset;
}
kernel void sum_groups(global const int *in, global int *sums, local int *total) {
    if (get_local_id(0) == 0) *total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(total, in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = *total;
}
kernel void move(global Particle *all, Particle last, float3 by, global const float3 *more) {
    all[0].place += more ? by + *more : by;
    all[1] = last;
}
kernel void widen(global const half *in, global float *out, uchar add) {
    out[0] = vload_half(0, in) + add;
}
kernel void both(global int *a, global int *b) { a[0] = 1; b[1] = 2; }
"""
PARTICLE = np.dtype({"names": ["place", "id"], "formats": ["4f4", "u4"], "itemsize": 32})
X = np.arange(6, dtype="float32").reshape(2, 3)


@pytest.fixture(scope="module")
def kernel():
    return ferry.Program(SOURCE).kernel


def test_arguments_go_by_name_or_by_position(kernel):
    saxpy, x, y = kernel("saxpy"), ferry.asarray(X), ferry.zeros((2, 3), "float32")
    saxpy(6, y=y, x=x, a=2)
    saxpy(6, np.float64(0.5), x, y=y)
    assert saxpy((6,), True, x, y).wait()
    same(y, 3.5 * X)
    assert [str(p) for p in saxpy.parameters] == ["float a", "float *x", "float *y"]
    assert [p.read_only for p in saxpy.parameters[1:]] == [True, False]


@pytest.mark.parametrize(
    "x", [X, np.asfortranarray(X), X.astype(">f4"), X[::-1].copy()[::-1], X.tolist(), range(6)]
)
def test_host_data_is_read_in_row_order(kernel, x):
    y = ferry.zeros((2, 3), "float32")
    kernel("saxpy")(6, a=1, x=x, y=y)
    same(y, X)


@pytest.mark.parametrize("make", [np.zeros, ferry.zeros])
@pytest.mark.parametrize("view", [lambda a: a[:3].T, lambda a: a[::2], lambda a: a[1:4]])
def test_what_a_kernel_writes_reaches_the_argument(kernel, make, view):
    y, wanted = make((6, 2), "float32"), np.zeros((6, 2), "float32")
    kernel("saxpy")(6, a=1, x=X, y=view(y))
    view(wanted).flat = X
    np.testing.assert_array_equal(y, wanted)


def test_a_list_of_integers_is_converted_exactly():
    copy = ferry.Kernel("kernel void k(global const ulong *a, global ulong *b) { *b = *a; }")
    out = ferry.zeros(1, "uint64")
    copy(1, [2**64 - 1, 1, 2.0], out)
    assert out.item() == 2**64 - 1
    for bad in -1, 0.5, np.nan, np.inf, np.float64(2**64):
        with pytest.raises(ValueError, match=re.escape(f"cannot hold the value {bad}")):
            copy(1, [1, bad], out)


def test_an_argument_that_is_given_twice_is_one_buffer(kernel):
    host = np.zeros(3, ">i4")
    kernel("both")(1, host, host)
    assert host.tolist() == [1, 2, 0]


@pytest.mark.parametrize("make", [np.zeros, ferry.zeros])
def test_a_copy_is_never_written_back_over_other_results(kernel, make):
    a = make(6, "int32")
    for pair in (a[::2], a[::2]), (a[1:], a[::-1]), (a[1::2], a[5:]):
        with pytest.raises(ValueError, match="overlaps"):
            kernel("both")(1, *pair)
    kernel("both")(1, a[::2], a[1::2])
    kernel("both")(1, a[4:], a[2::-2])
    assert a.tolist() == [2, 0, 0, 2, 1, 0]


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"x": X.astype(float)}, TypeError, r"`float \*x` takes float32, and got float64"),
        ({"x": 3}, TypeError, "takes an array"),
        ({"x": object()}, TypeError, "takes an array"),
        ({"x": [1e300] * 6}, ValueError, "cannot hold"),
        ({"x": ["1"] * 6}, TypeError, "takes numbers"),
        ({"y": [0.0] * 6}, TypeError, "may write"),
        ({"y": np.broadcast_to(X, X.shape)}, TypeError, "may write"),
        ({"a": X}, TypeError, "`float a` takes a number"),
        ({"a": "2"}, TypeError, "`float a` takes numbers"),
        ({"a": b"abcd"}, TypeError, "`float a` takes numbers"),
        ({"x": X.tobytes()}, TypeError, "takes an array"),
        ({"x": np.ma.masked_less(X, 1)}, TypeError, "masked"),
        ({"a": None}, TypeError, "`float a` takes numbers"),
        ({"z": 1}, TypeError, r"no parameter `z`; it takes \(a, x, y\)"),
    ],
)
def test_a_wrong_argument_is_named(kernel, changes, error, words):
    with pytest.raises(error, match=words):
        kernel("saxpy")(6, **{"a": 1, "x": X, "y": X.copy(), **changes})


def test_wrong_calls(kernel):
    saxpy, y = kernel("saxpy"), ferry.zeros(6, "float32")
    with pytest.raises(TypeError, match="no argument for `x`"):
        saxpy(6, a=1, y=y)
    with pytest.raises(TypeError, match="`a` twice"):
        saxpy(6, 1, a=1, y=y)
    with pytest.raises(TypeError, match="takes float32, and got int64"):
        saxpy(6, 1, y, ferry.arange(6))
    with pytest.raises(ValueError, match="negative"):
        saxpy(-6, 1, y, y)
    with pytest.raises(TypeError, match="float"):
        saxpy(6.0, 1, y, y)
    with pytest.raises(ValueError, match="dimensions"):
        saxpy((1, 1, 1, 1), 1, y, y)
    with pytest.raises(ValueError, match=r"cannot hold the value 0\.5"):
        kernel("number")(1, ferry.arange(1), 0.5)
    with pytest.raises(ferry.FaultError, match="index 6"):
        saxpy(7, 1, y, y).wait()


def test_grids_and_local_memory(kernel):
    ids = ferry.zeros((2, 3), "int64")
    kernel("number")(ferry.Grid((3, 2), offset=(1, 4)), ids=ids, offset=100)
    same(ids, np.array([[141, 142, 143], [151, 152, 153]]))
    sums, grid = np.zeros(2, "int32"), ferry.Grid(100, local=64, unsliced=True)
    kernel("sum_groups")(grid, [1] * 100, sums=sums, total=ferry.Local(1))
    assert sums.tolist() == [64, 36]
    with pytest.raises(TypeError, match=r"ferry\.Local"):
        kernel("sum_groups")(grid, [1] * 100, sums, 1)


def test_structs_vectors_and_halves(kernel):
    particles, last = ferry.Buffer.zeros(2, PARTICLE), np.array(((1, 2, 3, 0), 7), PARTICLE)
    kernel("move")(1, particles, last, by=(1, 2, 3), more=None)
    kernel("move")(1, particles, last[()], by=np.ones(3), more=[[10, 20, 30, 0]])
    host = np.asarray(particles)
    assert host["place"][:, :3].tolist() == [[12, 23, 34], [1, 2, 3]] and host["id"][1] == 7
    particles.write(host[::-1])
    assert np.asarray(particles)["id"].tolist() == [7, 0]
    with pytest.raises(ValueError, match="rows of 4"):
        kernel("move")(1, particles, last, (1, 2, 3), np.ones((4, 3), "float32"))
    with pytest.raises(TypeError, match="items of 32 bytes"):
        kernel("move")(1, np.zeros(2, "3f4,u4"), last, (1, 2, 3), None)
    with pytest.raises(TypeError, match="structured dtype, and got float64"):
        ferry.Kernel("struct S { int a, b; }; kernel void k(global struct S *s) {}")(1, np.ones(1))
    out = ferry.zeros(1, "float32")
    kernel("widen")(1, ferry.Buffer([1.5], "float16"), out, add=np.int64(2))
    assert out.item() == 3.5


def test_sources_and_options(tmp_path):
    (tmp_path / "b.h").write_text("#define B 20")
    (tmp_path / "k.cl").write_text(
        "#include <b.h>\nkernel void k(global int *x) { *x = A + B + C; }"
    )
    program = ferry.Program(
        tmp_path / "k.cl", defines={"A": np.True_}, include_dirs=[tmp_path], options="-DC=300"
    )
    x = np.zeros(1, "int32")
    program.kernel()(1, x)
    assert (x[0], program.kernel_names) == (321, ["k"])
    for value in None, (1, 2):
        with pytest.raises(TypeError, match="the macro `A`"):
            ferry.Program("", defines={"A": value})
    with pytest.raises(OSError, match=r"missing\.cl"):
        ferry.Program(tmp_path / "missing.cl")
    with pytest.raises(ValueError, match=r"pathlib\.Path"):
        ferry.Program(str(tmp_path / "k.cl"))
    with pytest.raises(ferry.CompileError, match="`oops`"):
        ferry.Kernel("kernel void k() { oops; }")
    with pytest.warns(ferry.CompileWarning, match="careful"):
        ferry.Program("#warning careful\nkernel void k() {}")
    with pytest.raises(ValueError, match="name one of"):
        ferry.Kernel("kernel void a() {} kernel void b() {}")
