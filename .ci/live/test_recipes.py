"""The built-in recipes and the gate, run for real. Debian 12 has the compilers of ubuntu-22.04 but for its default."""

import os
import re
import shutil

from support import ROOT, InRepository

PROGRAM = r"""
#include <stdio.h>
int main(void) {
#ifdef __aarch64__
  printf("arm64 ");
#endif
  printf("built by %s\n", __VERSION__);
}
"""
NOT_NAMED = "This is not the compiler that the job names."
BUILD = """
on: push
jobs:
  build:
    strategy: {matrix: m}
    steps:
      - uses: actions/checkout@v7
      - recipe: compiler
      - run: $CC main.c -o app && ${{ target.launcher }} ./app
      - run: cmake -B build && cmake --build build && ctest --test-dir build --verbose
"""


class Compiler(InRepository):
    def build(self, cell):
        self.write("main.c", PROGRAM)
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(app C CXX)\nenable_testing()\n"
                   "add_executable(app main.c)\nadd_test(NAME app COMMAND app)\n")
        self.generate(f"matrix.m.platforms = [{{ {cell} }}]", BUILD)
        return self.act()

    def test_gcc(self):
        self.assert_run(self.build("os = 'ubuntu-22.04', compiler = 'gcc-12'"), True, "built by 12.", "100% tests passed")

    def test_clang(self):
        self.assert_run(self.build("os = 'ubuntu-22.04', compiler = 'clang-14'"), True, "built by Debian Clang 14.")

    def test_fails_when_the_version_is_not_the_named_one(self):
        result = self.build("os = 'ubuntu-24.04', compiler = 'gcc-13', install = false")
        self.assert_run(result, False, NOT_NAMED)

    def test_fails_when_the_family_is_not_the_named_one(self):
        for command in ("clang-12", "clang++-12"):
            (self.scratch / command).symlink_to(shutil.which("gcc-12"))
        self.generate("matrix.m.platforms = [{ os = 'ubuntu-24.04', compiler = 'clang-12', install = false }]", BUILD)
        result = self.act(env={"PATH": f"{self.scratch}:{os.environ['PATH']}"})
        self.assert_run(result, False, NOT_NAMED)

    def test_fails_when_the_target_is_not_the_named_one(self):
        (self.scratch / "riscv64-linux-gnu-gcc").symlink_to(shutil.which("gcc-12"))
        self.generate("matrix.m.platforms = [{ os = 'ubuntu-24.04', arch = 'riscv64', compiler = 'gcc', install = false }]", BUILD)
        self.assert_run(self.act(env={"PATH": f"{self.scratch}:{os.environ['PATH']}"}), False, NOT_NAMED)

    def test_cross_builds_with_gcc_and_runs_under_qemu(self):
        result = self.build("host = 'ubuntu-22.04', arch = 'aarch64', compiler = 'gcc-12'")
        self.assert_run(result, True, "| arm64 built by 12.", "1: arm64 built by 12.")

    def test_cross_builds_with_clang_and_runs_under_qemu(self):
        result = self.build("host = 'ubuntu-22.04', arch = 'aarch64', compiler = 'clang-14', install = false")
        self.assert_run(result, True, "| arm64 built by Debian Clang 14.", "1: arm64 built by Debian Clang 14.")


class OpenCl(InRepository):
    """This repository's own Linux job, with a clang that Debian 12 has."""

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples/opencl-app", self.work / "examples/opencl-app", ignore=shutil.ignore_patterns("build"))
        config = (ROOT / "matrix.toml").read_text().replace("clang-12", "clang-14")
        self.generate(config, (ROOT / ".github/templates/opencl.yml").read_text())

    def job(self, **env):
        return self.act("-j", "build-ubuntu-22-04-clang-14", env=env)

    def with_toolchain(self, line):
        (self.scratch / "toolchain.cmake").write_text(line)
        return self.job(CMAKE_TOOLCHAIN_FILE=self.scratch / "toolchain.cmake")

    def test_builds_and_runs_a_kernel_on_pocl(self):
        self.assert_run(self.job(), True, "CMake's search finds", "usage: opencl-app", "Squared 1024 numbers on pthread")
        self.assertTrue((self.store / "opencl-app-ubuntu-22-04-clang-14/opencl-app").exists())

    def test_falls_back_to_plain_linking_and_its_hints_mend_the_search(self):
        result = self.with_toolchain("set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)")
        self.assert_run(result, True, "falling back to plain -lOpenCL", "-- Found OpenCL: /", "Squared 1024 numbers")

    def test_builds_even_if_no_hint_helps(self):
        result = self.with_toolchain("set(CMAKE_FIND_ROOT_PATH /nowhere)\nset(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)")
        self.assert_run(result, True, "-- Falling back to plain -lOpenCL", "Squared 1024 numbers")

    def test_fails_clearly_if_nothing_links(self):
        (self.scratch / "CL").mkdir()
        (self.scratch / "CL/cl.h").write_text("#error broken")
        (self.scratch / "toolchain.cmake").write_text("set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)")
        result = self.job(CPATH=self.scratch, CMAKE_TOOLCHAIN_FILE=self.scratch / "toolchain.cmake")
        self.assert_run(result, False, "OpenCL does not link")


class Toolkits(InRepository):
    """With scripts in place of the vendors' compilers, so only the finding and checking is tested."""

    def test_each_fails_early_until_its_compiler_works(self):
        for recipe, variable, compiler in [("cuda", "CUDA_PATH", "nvcc"), ("rocm", "ROCM_PATH", "hipcc")]:
            steps = f"[recipe: {recipe}, run: 'command -v {compiler}']"
            self.generate("", f"on: push\njobs: {{t: {{runs-on: own, steps: {steps}}}}}")
            root = self.scratch / recipe
            self.assert_run(self.act(env={variable: root}), False, f"compiler at {root}/bin/{compiler}")
            for status, expected in [(1, "cannot build a kernel"), (0, f"| {root}/bin/{compiler}")]:
                for tool in (root / "bin" / compiler, root / "llvm/bin/ld.lld"):
                    tool.parent.mkdir(parents=True, exist_ok=True)
                    tool.write_text(f"#!/bin/sh\nexit {status}\n")
                    tool.chmod(0o755)
                self.assert_run(self.act(env={variable: root}), status == 0, expected)


class RecipeConditions(InRepository):
    """Each call is made twice, as a recipe and as a composite action, and both must print the same."""

    STEPS = [
        "{run: 'echo did-first; echo DONE=1 >> $GITHUB_ENV'}",
        "{if: env.NEVER, run: echo did-never}",
        "{run: 'echo did-second; test $FAULT != inside'}",
        "{run: echo did-third}",
        "{if: always(), run: echo did-cleanup}",
    ]

    def test_a_recipe_runs_the_steps_that_a_composite_action_does(self):
        steps = ", ".join(step.replace("}", ", shell: bash}") for step in self.STEPS)
        for path in (".github/templates/recipes/r.yml", "r/action.yml"):
            self.write(path, f"runs: {{using: composite, steps: [{steps}]}}")
        conditions = ["always()", "failure()", "!env.DONE", "github.ref"]
        jobs = [
            f"  {kind}-{number}-{fault}: {{runs-on: own, env: {{FAULT: {fault}}}, steps: [uses: actions/checkout@v7, "
            f"run: test $FAULT != before, {{{call}, if: '${{{{ {condition} }}}}'}}]}}\n"
            for kind, call in (("recipe", "recipe: r"), ("action", "uses: ./r"))
            for number, condition in enumerate(conditions) for fault in ("none", "before", "inside")
        ]
        self.generate("", "on: push\njobs:\n" + "".join(jobs))
        log = self.act().stdout
        printed = {kind: sorted(re.findall(rf"/{kind}-(\S+?) *\] +\| did-(\w+)", log)) for kind in ("recipe", "action")}
        self.assertEqual(printed["recipe"], printed["action"])
        self.assertIn(("0-before", "third"), printed["recipe"])
        self.assertNotIn(("0-inside", "third"), printed["recipe"])


class Gate(InRepository):
    def gate(self, condition, script):
        self.generate("matrix.m.axes.n = [1, 2]", f"""
on: push
jobs:
  t: {{if: "{condition}", runs-on: own, strategy: {{matrix: m}}, steps: [run: "{script}"]}}
  after: {{needs: t, runs-on: own, steps: [run: 'echo "t was ${{{{ needs.t.result }}}}"']}}
  gate: {{gate: true}}
""")
        return self.act()

    def test_fails_when_one_cell_fails(self):
        result = self.gate("true", "test ${{ matrix.n }} = 1")
        self.assert_run(result, False, "A job failed or was cancelled.")
        self.assertNotIn("| t was", result.stdout)

    def test_passes_when_one_cell_is_skipped_by_its_own_if(self):
        result = self.gate("matrix.n == 1 || github.event_name == 'schedule'", "true")
        self.assert_run(result, True, "| t was success")
        self.assertRegex(result.stdout, r"Results: .*skipped")

    def test_fails_when_nothing_ran(self):
        self.assert_run(self.gate("github.event_name == 'schedule'", "true"), False, "No job ran.")
