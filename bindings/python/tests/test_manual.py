"""Runs the examples, and the samples of the manual."""

import re
from pathlib import Path

import pytest
from helpers import run_python

import ferry

REPOSITORY = Path(__file__).parents[3]
SAMPLE = re.compile(
    r"^```python\n(.*?)^```\n(?:\n```output\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL
)
MANUAL = (REPOSITORY / "docs/python.md").read_text("utf-8")


def samples(page):
    found = SAMPLE.findall((REPOSITORY / page).read_text("utf-8"))
    assert found, f"{page} has no sample"
    return [pytest.param(*sample, id=f"{page} {n}") for n, sample in enumerate(found, 1)]


@pytest.mark.parametrize(("code", "output"), samples("README.md") + samples("docs/python.md"))
def test_sample(code, output, tmp_path):
    assert run_python("-c", code, folder=tmp_path) == output


@pytest.mark.parametrize(
    "example", sorted(REPOSITORY.glob("examples/python/*.py")), ids=lambda p: p.name
)
def test_example(example, tmp_path):
    assert run_python(example, folder=tmp_path)


def test_the_manual_has_every_name():
    names = ferry.__all__ + ferry.linalg.__all__
    assert [name for name in names if not re.search(rf"[`.]{name}\b", MANUAL)] == []
