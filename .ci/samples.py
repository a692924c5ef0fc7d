"""Runs the code samples of the README and docs/. docs/testing.md says how they are written.

It needs an installed Ferry: the command on the PATH, and the C library known to pkg-config.
"""

import difflib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(
    r"^(?:<!-- (?P<mark>file|not run): (?P<detail>[^\n]+) -->\n)?"
    r"```(?P<language>[^\n]*)\n(?P<code>.*?)^```\n"
    r"(?:\n```output\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
STRICT = "-std=c99 -Wall -Wextra -pedantic -Werror"
# For each language of whole files: a name for the file, and the commands that try it.
RECIPES = {
    "sh": ("sample.sh", ["bash -e {}"]),
    "opencl": ("sample.cl", ["ferry check --options -Werror {}"]),
    "c": ("sample.c", [f"cc {STRICT} {{}} $(pkg-config --cflags --libs ferry) && ./a.out"]),
    "blitzmax": (
        "sample.bmx",
        [f"bmk makeapp {mode} -t console -o app {{}} >&2 && ./app" for mode in ("-r", "-d")],
    ),
}


class SampleError(Exception):
    pass


@dataclass
class Sample:
    line: int
    language: str
    code: str
    output: str | None
    file: str | None
    reason_not_to_run: str | None


def samples_of(text: str) -> Iterator[Sample]:
    prose = BLOCK.sub("", text)
    if stray := re.search(r"\n\n {4}.*|^ *```.*|<!-- (file|not run).*", prose, re.MULTILINE):
        raise SampleError(f"this is in no fenced block, so would not run: {stray[0].strip()}")
    for block in BLOCK.finditer(text):
        marks = {block["mark"]: block["detail"]}
        line = text.count("\n", 0, block.start("language")) + 1
        language, code, output = block.group("language", "code", "output")
        yield Sample(line, language, code, output, marks.get("file"), marks.get("not run"))


def run(command: str, folder: Path, expected: str | None, shows_messages: bool = False) -> None:
    """A command must fail just if an error is expected. `...` stands for any text."""
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if shows_messages else subprocess.PIPE,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    if (done.returncode != 0) != (expected or "").startswith("error"):
        printed = done.stdout + (done.stderr or "")
        raise SampleError(f"`{command}` ended with status {done.returncode}:\n{printed}")
    if expected is None:
        return
    if not re.fullmatch(".*".join(map(re.escape, expected.split("..."))), done.stdout, re.DOTALL):
        lines = (text.splitlines(keepends=True) for text in (expected, done.stdout))
        difference = "".join(difflib.unified_diff(next(lines), next(lines), "the page", "printed"))
        raise SampleError(f"`{command}` printed something else:\n{difference}")


def try_sample(sample: Sample, page: Path, folder: Path) -> str | None:
    """Gives the reason if it is not run."""
    if sample.reason_not_to_run:
        return sample.reason_not_to_run
    if sample.language == "blitzmax" and not shutil.which("bmk"):
        return "bmk is not on the PATH"
    match sample.language:
        case "text":
            pass
        case "rust":
            require_mention(page, ROOT / "crates/ferry/src/lib.rs")
        case "python":
            if page.name not in ("README.md", "python.md"):
                raise SampleError("the Python module's tests do not read this page")
        case "console":
            before, *steps = re.split(r"^\$ (.*)\n", sample.code, flags=re.MULTILINE)
            if before or not steps:
                raise SampleError("a console sample must start with `$ `")
            for command, expected in zip(steps[::2], steps[1::2], strict=True):
                run(command, folder, expected, shows_messages=True)
        case language if language in RECIPES:
            name, commands = RECIPES[language]
            name = sample.file or name
            (folder / name).write_text(sample.code, encoding="utf-8")
            for command in commands:
                run(command.format(name), folder, sample.output)
        case other:
            raise SampleError(f"nothing runs samples in the language `{other}`")
    return None


def require_mention(page: Path, doctests: Path) -> None:
    if f'/{page.name}"' not in doctests.read_text(encoding="utf-8"):
        raise SampleError(f"{doctests.name} does not include this page among its doctests")


def try_page(page: Path) -> bool:
    """Its samples share a folder, and run in their order."""
    place = page.name
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder) / "examples")
        try:
            for sample in samples_of(page.read_text(encoding="utf-8")):
                place = f"{page.name}:{sample.line}"
                if reason := try_sample(sample, page, Path(folder)):
                    print(f"{place} is not run: {reason}")
        except SampleError as error:
            print(f"{place} FAILED: {error}")
            return False
    return True


if __name__ == "__main__":
    pages = [*map(Path, sys.argv[1:])] or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    passed = [try_page(page) for page in pages]
    sys.exit(0 if all(passed) else 1)
