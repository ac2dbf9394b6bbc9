"""The Go package, against a library under a private prefix."""

import re
import shutil
import textwrap
import unittest

from packaged import ROOT, Project, example, installation, prefix
from tools import proofhouse, run

WITH_GO_RAPIDSNARK = """
package main

import (
	"fmt"
	"os"

	"github.com/iden3/go-rapidsnark/prover"
)

func main() {
	key, _ := os.ReadFile("../factors.zkey")
	witness, _ := os.ReadFile("../factors.wtns")
	_, public, err := prover.Groth16ProverRaw(key, witness)
	fmt.Println(public, err)
}
"""


@unittest.skipUnless(
    shutil.which("go") and run("go", "env", "GOTOOLCHAIN")[1].strip(), "it needs Go 1.21 or later"
)
class Go(Project):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.environment["PKG_CONFIG_PATH"] = f"{prefix()}/lib/pkgconfig"
        # Go's cache would otherwise keep the flags that pkg-config gave for an earlier prefix.
        cls.environment["CGO_CPPFLAGS"] = f"-I{prefix()}/include"

    def test_the_readmes_example(self):
        (self.folder / "main.go").write_text(example("go", "go"))
        self.shell(f"go mod init example\n{installation('go')}")
        self.assert_example_proves("go build -o example main.go && ./example")

    def test_its_own_tests(self):
        folder = self.folder / "filecoin"
        shutil.copytree(ROOT / "tests/filecoin/data", folder)
        for kind in ("window", "winning"):
            proofhouse("filecoin", "setup", f"--kind={kind}", "2KiB", folder / "parameters")
        self.environment["PROOFHOUSE_VECTORS"] = str(self.folder)
        self.shell("go test -race -count=1 ./...", self.source / "bindings/go")

    def test_the_recipe_for_go_rapidsnark(self):
        folder = self.folder / "wrapper"
        folder.mkdir()
        (folder / "main.go").write_text(WITH_GO_RAPIDSNARK)
        self.shell(
            "go mod init wrapper; go get github.com/iden3/go-rapidsnark/prover@v0.0.13", folder
        )
        page = (ROOT / "docs/proofhouse/rapidsnark.md").read_text()
        self.shell(
            textwrap.dedent(re.search(r"^    export CGO.*\n(    .*\n)+", page, re.M)[0]), folder
        )
        self.assertEqual(self.shell("./wrapper", folder), '["2621429689"] <nil>\n')
        self.assertIn("libproofhouse-rapidsnark", self.shell("ldd wrapper", folder))
