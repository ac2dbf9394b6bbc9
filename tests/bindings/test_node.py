"""The npm tarball, installed in a project of its own."""

import json
import shutil

from fixtures import published
from packaged import BINDINGS, Project, example, installation
from semaphore import install_semaphore
from tools import snarkjs

TYPED = """
import { groth16, Key, wtns, type Groth16Proof } from "proofhouse";

export async function use(key: Key): Promise<Groth16Proof> {
  const witness: Uint8Array = await wtns.calculate({ a: 3n, b: [1, "2"] }, "circuit.wasm");
  // @ts-expect-error A key is not a module.
  await groth16.fullProve({}, key, key, console, { memorySize: 0 });
  return (await groth16.prove(key, witness, { signal: AbortSignal.timeout(1) })).proof;
}
"""


class Node(Project):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shell(f"npm init --yes\n{installation('node')}")

    def test_the_readmes_example(self):
        (self.folder / "example.mjs").write_text(example("node", "js"))
        self.assert_example_proves("node example.mjs")

    def test_its_own_tests(self):
        shutil.copytree(BINDINGS / "node/test", self.folder / "test")
        self.shell("node --test test/*.test.mjs")

    def test_it_needs_no_system_package(self):
        self.assert_needs_only_glibc(self.folder / "node_modules/proofhouse/dist/proofhouse.node")

    def test_its_types_serve_both_module_systems(self):
        tools = BINDINGS / "node/node_modules"
        for name in ("typed.mts", "typed.cts"):
            (self.folder / name).write_text(TYPED)
        options = f"--noEmit --strict --module node16 --types node --typeRoots '{tools}/@types'"
        self.shell(f"'{tools}/.bin/tsc' {options} --lib es2022 typed.mts typed.cts")

    def test_semaphores_own_package_runs_on_it_and_snarkjs_accepts_the_proof(self):
        (tarball,) = self.source.glob("build/bindings/*.tgz")
        project, circuit = self.folder.with_name("semaphore"), published("semaphore-10")
        install_semaphore(project, tarball)
        copies = project.glob("**/node_modules/snarkjs/package.json")
        self.assertEqual([json.loads(path.read_text())["name"] for path in copies], ["proofhouse"])
        said = self.shell(f"node signal.mjs '{circuit}' 1", project)
        self.assertIn("proofs a second", said)
        self.assertEqual(len(json.loads((project / "public.json").read_text())), 4)
        files = (circuit / "vk.json", project / "public.json", project / "proof.json")
        self.assertIn("OK!", snarkjs("groth16", "verify", *files)[1])
