"""The tests use the preferred device, which FERRY_DEVICE chooses."""

import os
import subprocess
import sys
import textwrap

import numpy as np

import ferry

# Long enough for any device never to finish. Its first item tells that it has started.
ENDLESS = "kernel void endless(global uint *x) { if (get_global_id(0) == 0) *x = 1; }"
FOREVER = 1 << 56


def same(got, wanted):
    """In type, shape and values."""
    kind = ferry.Array if isinstance(wanted, np.ndarray) else type(wanted)
    assert type(got) is kind
    np.testing.assert_array_equal(np.asarray(got), wanted, strict=True)


def close(got, wanted, tolerance=1e-5):
    assert isinstance(got, ferry.Array)
    np.testing.assert_allclose(np.asarray(got), wanted, tolerance, tolerance, strict=True)


def start_endless(queue):
    x = ferry.zeros(1, "uint32", device=queue)
    return queue.launch(ferry.Kernel(ENDLESS, device=queue), FOREVER, x=x), x


def run_python(*arguments, folder=None):
    """Gives what it prints. It must succeed, with nothing on its standard error."""
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    done = subprocess.run(
        [sys.executable, *arguments],
        capture_output=True,
        text=True,
        cwd=folder,
        env={**os.environ, "PYTHONPATH": path},
        timeout=120,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def run_script(script, folder=None):
    start = "import numpy as np\nimport ferry\nfrom helpers import *\n"
    return run_python("-c", start + textwrap.dedent(script), folder=folder)
