"""The header against the installed library, and against the BlitzMax module."""

import os
import re
import subprocess
import unittest

import header

MODULE = header.ROOT / "bindings/blitzmax/ferry.mod/gpu.mod"
NAMES = sorted(function.name for function in header.FUNCTIONS)
NUMBERS = {
    "int": "Int",
    "uint32_t": "UInt",
    "int64_t": "Long",
    "uint64_t": "ULong",
    "size_t": "Size_T",
    "double": "Double",
    **dict.fromkeys(header.ENUMS, "Int"),
}


def tool(*command):
    return subprocess.check_output([*command, os.environ["FERRY_LIBRARY"]], text=True)


class Library(unittest.TestCase):
    def test_it_exports_exactly_the_header(self):
        exported = tool("nm", "--dynamic", "--defined-only", "--format=just-symbols").split()
        self.assertEqual(sorted(exported), NAMES)

    def test_it_needs_only_the_c_runtime(self):
        dynamic = tool("readelf", "--dynamic")
        self.assertRegex(dynamic, r"SONAME.*\[libferry\.so\.0\]")
        needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
        self.assertIn("libc.so.6", needed)
        for name in needed:
            self.assertRegex(name, r"^(lib(c|m|dl|rt|pthread|util)\.so|ld-linux)")

    def test_each_function_documents_ownership_and_threading(self):
        for function in header.FUNCTIONS:
            self.assertRegex(function.comment, r"(?s)^// \w.*Ownership: .*Threading: ", function)

    def test_each_function_is_called_by_a_test_or_an_example(self):
        paths = [*header.ROOT.glob("examples/c/*.c"), *header.ROOT.glob("crates/ferry-c/tests/*.c")]
        called = set(re.findall(r"(ferry_\w+)\(", "".join(path.read_text() for path in paths)))
        self.assertEqual([name for name in NAMES if name not in called], [])


def blitzmax_type(ty):
    """With `Ptr` for `Var`, which C cannot tell apart."""
    if ty in header.CALLBACKS:
        return signature(header.CALLBACKS[ty])
    if ty in ("void*", "char*") or ty.removesuffix("*") in header.HANDLES:
        return "Byte Ptr"
    if ty.endswith("*"):
        return blitzmax_type(ty[:-1]) + " Ptr"
    return "" if ty == "void" else NUMBERS[ty]


def signature(function):
    parameters = ", ".join(map(blitzmax_type, function.parameters.values()))
    return f"{blitzmax_type(function.result)}({parameters})"


class BlitzMax(unittest.TestCase):
    common = (MODULE / "common.bmx").read_text()
    maxDiff = None

    def test_each_extern_has_the_parameters_of_the_header(self):
        def without_names(declaration):
            return re.sub(r"\w+:|(?<=, )\w+(?=\()", "", declaration).replace(" Var", " Ptr")

        externs = re.findall(r"(?i)^\s*Function (\w+):?(.*)", self.common, re.MULTILINE)
        self.assertEqual(
            {name: without_names(rest) for name, rest in externs},
            {function.name: signature(function) for function in header.FUNCTIONS},
        )

    def test_each_constant_has_the_value_of_the_header(self):
        constants = re.findall(r"^Const (\w+):Int = (\d+)", self.common, re.MULTILINE)
        self.assertEqual({name: int(value) for name, value in constants}, header.CONSTANTS)

    def test_each_function_is_wrapped(self):
        others = "".join(p.read_text() for p in MODULE.glob("*.bmx") if p.name != "common.bmx")
        self.assertEqual([name for name in NAMES if name + "(" not in others], [])

    def test_each_public_method_has_a_comment(self):
        for name in re.findall(r'Include "(.*)"', (MODULE / "gpu.bmx").read_text()):
            public = re.split(r"(?m)^\s*Private$", (MODULE / name).read_text())[0]
            for body in re.findall(r"(?ms)^Type .*?^End Type", public):
                method = r"\t(?:Method|Function) (\w+)"
                # Overloads share one.
                bare = set(re.findall(method, body)) - set(re.findall(r"\t' .*\n" + method, body))
                self.assertEqual(bare - {"New", "Free", "ToString"}, set(), name)
