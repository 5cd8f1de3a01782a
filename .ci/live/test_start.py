"""The optimised Linux build has its own entry point and layout, which `cargo test` does not see."""

import os
import subprocess

from support import QUICK_BUILD, TARGET, InRepository, run

CONFIG = "matrix.m.axes.n = [1, 2]"
TEMPLATE = "on: push\njobs: {a: {runs-on: ubuntu-24.04, strategy: {matrix: m}, steps: [run: 'echo ${{ matrix.n }}']}}"


class Start(InRepository):
    def build(self, *link_arguments):
        flags = [f"-Clink-arg={argument}" for argument in link_arguments]
        run("cargo", "rustc", "--release", "--bin=matrixgen", "--", *flags, env=QUICK_BUILD)
        return TARGET / "live/release/matrixgen"

    def test_it_behaves_as_the_debug_build_with_either_linker(self):
        self.generate(CONFIG, TEMPLATE)
        workflow = self.work / ".github/workflows/ci.yml"
        expected = workflow.read_text()
        for linker in ("bfd", "lld"):
            with self.subTest(linker):
                binary = self.build(f"-fuse-ld={linker}")
                self.assertIn(".text.plain", run("readelf", "--section-headers", "--wide", binary).stdout)
                self.assertEqual(run(binary, "list", cwd=self.work).stdout, self.matrixgen("list"))

                workflow.unlink()
                self.assertEqual(run(binary, "check", cwd=self.work, check=False).returncode, 1)
                run("sh", "-c", '"$0" generate <&- >&- 2>&- && "$0" diff <&- >&- 2>&-', binary, cwd=self.work)
                self.assertEqual(workflow.read_text(), expected)

                reader, writer = os.pipe()
                os.close(reader)
                with open(writer) as closed_pipe:
                    self.assertEqual(subprocess.run([binary, "schema"], stdout=closed_pipe).returncode, 0)

    def test_the_harness_that_cargo_bench_builds_still_links(self):
        unoptimised = '--config=profile.release.package."*".opt-level=0'
        done = run("cargo", "test", "--release", "--bin=matrixgen", unoptimised, env=QUICK_BUILD)
        self.assertIn("running 0 tests", done.stdout)
