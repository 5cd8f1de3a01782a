"""Standards, libraries, sanitizers and targets, run for real. The cells name this system, Debian 12, as their container."""

import re
import shutil

from support import ROOT, InRepository, run


REPORT = r"""
#include <cstdio>
#include <string>
int main() {
#ifdef _LIBCPP_VERSION
  const std::string library = "libc++";
#else
  const std::string library = "libstdc++";
#endif
  const unsigned short order = 1;
  std::printf("report %ld %s %d-bit %s\n", (long)__cplusplus, library.c_str(), (int)sizeof(void *) * 8,
              *(const char *)&order ? "little" : "big");
}
"""
CMAKE = """cmake_minimum_required(VERSION 3.21)
project(app C CXX)
enable_testing()
add_executable(app main.cpp)
add_test(NAME app COMMAND app)
"""
BY_MAKE = "make main && ${{ target.launcher }} ./main"
BY_CMAKE = "cmake -B build && cmake --build build && ctest --test-dir build --verbose"
BY_MESON = "meson setup meson-build && meson compile -C meson-build && meson-build/app"
FAULTS = {
    "address": ("int main(int n, char **) { int *p = new int[1]; delete[] p; return p[n - 1] * 0 + (p[0] == 7); }", "heap-use-after-free"),
    "undefined": ("int main(int n, char **) { volatile int big = 2147483647; big = big + n; }", "signed integer overflow"),
    "leak": ("int main() { for (int i = 0; i < 9; i++) { int *volatile p = new int[i + 1]; p = 0; } }", "detected memory leaks"),
    "thread": ("#include <thread>\nint n; int main() { std::thread t([] { n++; }); n++; t.join(); }", "data race"),
    "memory": ("#include <stdio.h>\nint main() { volatile int unset; if (unset) puts(\"x\"); }", "use-of-uninitialized-value"),
}


class Toolchain(InRepository):
    def build(self, cell, *commands, program=REPORT, env="{}"):
        self.write("main.cpp", program)
        self.write("CMakeLists.txt", CMAKE)
        self.write("meson.build", "project('app', 'cpp')\nexecutable('app', 'main.cpp')\n")
        steps = "".join(f"      - run: {command}\n" for command in commands)
        self.generate(
            f"matrix.m.platforms = [{{ host = 'ubuntu-24.04', container = 'debian:12', {cell} }}]",
            f"on: push\njobs:\n  build:\n    strategy: {{matrix: m}}\n    env: {env}\n    steps:\n"
            f"      - uses: actions/checkout@v7\n      - recipe: compiler\n{steps}",
        )
        # Without Docker, this machine stands in for the container. It has the basics, and no network to fetch them.
        workflow = (self.work / ".github/workflows/ci.yml").read_text().replace("    container: debian:12\n", "")
        self.write(".github/workflows/ci.yml", re.sub(r"      - name: Install the basics.*\n(?: {8}.*\n)*", "", workflow))
        return self.act()

    def assert_reports(self, result, count, report):
        self.assert_run(result, True)
        self.assertEqual(re.findall(r"report (\d.*\w)", result.stdout), [report] * count, result.stdout)

    def test_the_standard_and_library_reach_make_cmake_and_meson(self):
        for cell, report in [
            ("compiler = 'gcc-12', std = 11", "201103 libstdc++"),
            ("compiler = 'gcc-12', std = 'gnu++20'", "202002 libstdc++"),
            ("compiler = 'clang-14', std = 17", "201703 libstdc++"),
            ("compiler = 'clang-16', std = 'max', stdlib = 'libc++'", "202101 libc++"),
        ]:
            with self.subTest(cell):
                self.assert_reports(self.build(cell, BY_MAKE, BY_CMAKE, BY_MESON), 3, f"{report} 64-bit little")

    def test_the_flags_of_the_job_are_kept(self):
        result = self.build("compiler = 'gcc-12', std = 14", 'echo "flags are $CXXFLAGS"', env="{CXXFLAGS: -DMINE}")
        self.assert_run(result, True, "flags are -DMINE -std=c++14")

    def test_a_planted_fault_fails_each_sanitizer_job(self):
        for compiler in ("gcc-12", "clang-16"):
            for sanitizer, (program, finding) in FAULTS.items():
                if (compiler, sanitizer) != ("gcc-12", "memory"):
                    with self.subTest(f"{compiler} {sanitizer}"):
                        cell = f"compiler = '{compiler}', sanitizer = '{sanitizer}'"
                        self.assert_run(self.build(cell, BY_CMAKE, program=program), False, finding)

    def test_a_sound_program_passes_its_sanitizers(self):
        result = self.build("compiler = 'clang-16', std = 17, sanitizer = 'ASan,UBSan'", BY_MAKE, BY_CMAKE)
        self.assert_reports(result, 2, "201703 libstdc++ 64-bit little")

    def test_the_example_library_passes(self):
        shutil.copytree(ROOT / "examples/cpp-library", self.work / "library", ignore=shutil.ignore_patterns(".github", "matrix.*"))
        script = "cmake -S library -B build --fresh && cmake --build build && ctest --test-dir build"
        for cell in ("compiler = 'gcc-12', std = 17", "compiler = 'clang-16', std = 'max', stdlib = 'libc++', sanitizer = 'address,undefined'",
                     "compiler = 'clang-16', std = 20, sanitizer = 'thread'"):
            with self.subTest(cell):
                self.assert_run(self.build(cell, script), True, "100% tests passed")

    def test_cross_targets_run_under_qemu(self):
        for cell, report in [
            ("compiler = 'gcc-12', arch = 'ppc'", "32-bit big"),
            ("compiler = 'gcc-12', arch = 'x86'", "32-bit little"),
            ("compiler = 'clang-16', target = 'aarch64-unknown-linux-gnu'", "64-bit little"),
        ]:
            with self.subTest(cell):
                self.assert_reports(self.build(f"{cell}, std = 17", BY_MAKE, BY_CMAKE), 2, f"201703 libstdc++ {report}")

    def test_mingw_runs_under_wine(self):
        result = self.build("compiler = 'gcc', sdk = 'mingw', std = 20", BY_CMAKE, env=f"{{WINEPREFIX: {self.scratch}/wine}}")
        self.assert_reports(result, 1, "202002 libstdc++ 64-bit little")

    def test_emscripten_runs_under_node(self):
        self.assert_reports(self.build("compiler = 'emscripten-3.1.6', std = 17", BY_CMAKE), 1, "201703 libc++ 32-bit little")


class Repository(InRepository):
    """The key comes from a file, and a script in place of `sudo` only prints what it would do."""

    def test_only_the_named_key_is_trusted(self):
        gpg = ("gpg", "--homedir", self.scratch, "--batch")
        for name in ("maker", "stranger"):
            run(*gpg, "--passphrase", "", "--quick-generate-key", name, "ed25519", "sign")
        run(*gpg, "--armor", "--output", self.scratch / "keys", "--export")
        maker = re.search(r"fpr:+(\w+)", run(*gpg, "--with-colons", "--list-keys", "maker").stdout)[1]
        run("gpgconf", "--homedir", self.scratch, "--kill", "all")
        (self.scratch / "sudo").write_text('#!/bin/sh\nif [ "$1" = tee ]; then cat; else gpg --homedir . --show-keys key.gpg; fi\n')
        (self.scratch / "sudo").chmod(0o755)
        for key, passes, expected in [(maker, True, "deb [signed-by=/etc/apt/keyrings/own.gpg] file:/packages ./"), ("0" * 40, False, "not the expected one")]:
            inputs = f"{{name: own, line: 'file:/packages ./', key-url: 'file://{self.scratch}/keys', key: '{key}'}}"
            self.generate("", f"on: push\njobs: {{t: {{runs-on: own, steps: [{{recipe: apt-repository, with: {inputs}}}]}}}}")
            result = self.act(env={"PATH": f"{self.scratch}:/usr/bin:/bin"})
            self.assert_run(result, passes, expected)
            self.assertEqual(re.findall(r"\| uid +(\w+)", result.stdout), ["maker"] * passes)
