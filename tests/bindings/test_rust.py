"""The Rust crates, against a library under a private prefix."""

import re
import shutil
import unittest

from packaged import BINDINGS, ROOT, Project, example, installation, prefix
from tools import run


def has_rust():
    version = shutil.which("cargo") and re.search(r"cargo 1\.(\d+)", run("cargo", "-V")[1])
    return version and int(version[1]) >= 77


def layout_printer(declarations):
    """A program that prints the size of each struct, each field's offset, and each constant."""
    lines = []
    for name, body in re.findall(r"^pub struct (\w+) \{(.*?)^\}", declarations, re.M | re.S):
        lines.append((f"sizeof({name})", f"std::mem::size_of::<{name}>()"))
        for field in re.findall(r"pub (\w+):", body):
            lines.append((f"offsetof({name}, {field})", f"std::mem::offset_of!({name}, {field})"))
    lines += [(name, name) for name in re.findall(r"^pub const (\w+)", declarations, re.M)]
    body = "".join(f'println!("{text} {{}}", {value});\n' for text, value in lines)
    return f"use proofhouse_sys::*;\nfn main() {{\n{body}}}\n"


@unittest.skipUnless(has_rust(), "it needs Rust 1.77 or later")
class Rust(Project):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.environment["PKG_CONFIG_PATH"] = f"{prefix()}/lib/pkgconfig"
        cls.environment["CARGO_TARGET_DIR"] = str(cls.folder / "target")

    def test_the_readmes_example(self):
        self.shell(f"cargo init --name example\n{installation('rust')}")
        (self.folder / "src/main.rs").write_text(example("rust", "rust"))
        self.assert_example_proves("cargo build && target/debug/example")

    def test_its_own_tests(self):
        self.shell("cargo test --locked", self.source / "bindings/rust")

    def test_the_sys_crate_matches_the_header(self):
        declarations = (BINDINGS / "rust/proofhouse-sys/src/lib.rs").read_text()
        header = (ROOT / "include/proofhouse/proofhouse.h").read_text()
        functions = r"\b(proofhouse_\w+)\("
        self.assertEqual(*(set(re.findall(functions, text)) for text in (declarations, header)))
        crate = self.source / "bindings/rust/proofhouse-sys"
        (crate / "examples").mkdir()
        (crate / "examples/layouts.rs").write_text(layout_printer(declarations))
        self.assert_layouts_match_the_header(self.shell("cargo run --example layouts", crate))
