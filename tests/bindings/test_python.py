"""The wheel, installed in an environment of its own."""

from packaged import Project, example, installation

LAYOUTS = """
import ctypes
from proofhouse import _native
names = {"Error": "error", "Input": "input", "Monitor": "monitor", "Options": "options",
         "GeneratorOptions": "generator_options"}
for ours, theirs in names.items():
    struct = getattr(_native, ours)
    print(f"sizeof(proofhouse_{theirs})", ctypes.sizeof(struct))
    for field, _ in struct._fields_:
        print(f"offsetof(proofhouse_{theirs}, {field})", getattr(struct, field).offset)
"""


class Python(Project):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shell("python3 -m venv environment")
        cls.environment["PATH"] = f"{cls.folder}/environment/bin:{cls.environment['PATH']}"
        cls.shell(installation("python"))

    def test_the_readmes_example(self):
        (self.folder / "example.py").write_text(example("python", "python"))
        self.assert_example_proves("python example.py")

    def test_its_own_tests(self):
        self.shell('python -m unittest discover -s "$PROOFHOUSE/bindings/python/tests"')

    def test_it_needs_no_system_package_and_has_its_types_and_version(self):
        (package,) = self.folder.glob("environment/lib/*/site-packages/proofhouse")
        self.assert_needs_only_glibc(package / "libproofhouse_python.so")
        self.assertTrue((package / "py.typed").exists())
        version = self.shell("python -c 'import proofhouse; print(proofhouse.__version__)'").strip()
        names = sorted(path.name for path in self.source.glob("build/bindings/*"))
        self.assertRegex(names[0], rf"^proofhouse-{version}-py3-none-manylinux")
        self.assertEqual(names[1], f"proofhouse-{version}.tgz")

    def test_its_structs_match_the_header(self):
        (self.folder / "layouts.py").write_text(LAYOUTS)
        self.assert_layouts_match_the_header(self.shell("python layouts.py"))
