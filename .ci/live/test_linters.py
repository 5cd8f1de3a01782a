"""What other tools think of the generated files and the schema."""

import re
import textwrap

from support import ACTION, ROOT, InRepository, run

COMMITTED = [*ROOT.glob(".github/workflows/*"), *ROOT.glob("examples/*/.github/workflows/*")]
EVERY_RECIPE = """
on: push
jobs:
  split: {strategy: {matrix: m}, steps: [recipe: compiler, recipe: opencl]}
  toolchains: {strategy: {matrix: toolchains}, steps: &all [recipe: compiler, {if: target.cuda, recipe: cuda}, {if: target.rocm, recipe: rocm}]}
  compact-toolchains: {strategy: {matrix: toolchains, compact: true}, steps: *all}
  compact: {strategy: {matrix: m, compact: true}, steps: [recipe: compiler, recipe: opencl]}
"""
EVERY_SETUP = """
[matrix.m]
platforms = [
  { os = "ubuntu", arch = ["x64", "riscv64"], compiler = ["gcc", "clang-18"] },
  { os = "ubuntu", container = "ubuntu:22.04" },
  { os = "macos", compiler = ["gcc", "clang"] },
  { os = "macos", arch = "universal" },
  { os = "macos", sdk = "ios" },
  { os = "windows", arch = ["x64", "x86", "arm64"], compiler = ["msvc-2022", "clang-cl"] },
  { os = "windows", msystem = ["UCRT64", "CLANG64"] },
]

[matrix.toolchains]
platforms = [
  { os = "ubuntu", compiler = ["gcc-9", "clang-latest", "icx", "nvhpc"], std = 17 },
  { os = "ubuntu-24.04", compiler = "clang-22", std = "c17", stdlib = "libc++", sanitizer = "address,undefined" },
  { os = "ubuntu", container = ["alpine:3.22", "fedora:43", "archlinux", "gcc:14", "example/own"], compiler = "gcc" },
  { os = "ubuntu", sdk = ["mingw", "android"] },
  { os = "ubuntu", compiler = "emscripten" },
  { os = ["ubuntu", "windows"], cuda = "12.8", gpu = "sm_90", std = 17 },
  { os = "ubuntu", rocm = "6.4", gpu = "gfx90a", std = 17 },
  { os = "macos", xcode = "16.4" },
  { os = "windows", compiler = "clang-21" },
]
"""
PARSE = """
$script, $errors = (Get-Content -Raw $env:SCRIPT), $null
[void][System.Management.Automation.Language.Parser]::ParseInput($script, [ref]$null, [ref]$errors)
$errors; exit $errors.Count
"""


class Linters(InRepository):
    def actionlint(self, *files):
        run("shellcheck", "--version")
        run("actionlint", "-config-file", ROOT / ".github/actionlint.yaml", *files)

    def test_actionlint_and_shellcheck(self):
        self.generate(EVERY_SETUP, EVERY_RECIPE)
        self.actionlint(*COMMITTED, self.work / ".github/workflows/ci.yml")

    def test_powershell_parses_its_steps(self):
        self.generate(EVERY_SETUP, EVERY_RECIPE)
        text = (self.work / ".github/workflows/ci.yml").read_text()
        scripts = set(re.findall(r"shell: pwsh\n(?: {8}(?!run).*\n)* {8}run: (?:&\S+ )?\|\n((?: {10}.*\n)+)", text))
        self.assertEqual(len(scripts), 5)
        for script in [*scripts, "if ("]:
            env = {"SCRIPT": str(self.write("step.ps1", textwrap.dedent(script))), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
            result = run("unshare", "-n", "pwsh", "-NoProfile", "-Command", PARSE, env=env, check=False)
            self.assert_run(result, script in scripts)

    def test_zizmor(self):
        self.write("CMakeLists.txt", "")
        self.matrixgen("init", "--action", ACTION)
        self.matrixgen("generate")
        self.actionlint(*self.work.glob(".github/workflows/*"))
        run("zizmor", "--offline", "--min-severity", "medium", *COMMITTED, ROOT / "action.yml", self.work)

    def test_the_schema_accepts_every_example_and_rejects_a_mistyped_key(self):
        schema = self.write("schema.json", self.matrixgen("schema"))
        run("check-jsonschema", "--schemafile", schema, ROOT / "matrix.toml", *ROOT.glob("examples/*/matrix.toml"), *ROOT.glob("src/init/*.toml"))
        for wrong in ["allow-retird = []", "[matrix.m]\nplatform = []", "[[rules]]\nwen = 'x'", "[matrix.m.sample]\nstrength = 5"]:
            self.assert_run(run("check-jsonschema", "--schemafile", schema, self.write("wrong.toml", wrong), check=False), False, "errors")
