"""What a release gives those who have no Rust: the action's download, and the wheel. A server on the loopback serves them."""

import functools
import re
import shutil
import sys
from pathlib import Path

from support import ACTION, HERE, QUICK_BUILD, ROOT, InRepository, commit, published_copy, run, shared_folder
from with_server import PORT

URL = f"http://127.0.0.1:{PORT}"
ARCHIVE = "matrixgen-x86_64-unknown-linux-gnu.tar.gz"
# The package cache that pip is set up with cannot be reached from here, and pre-commit's placeholder needs nothing of it.
OFFLINE = {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "VIRTUALENV_SETUPTOOLS": "bundle"}


@functools.cache
def release() -> Path:
    """A copy of this project as the release workflow tags it, with its files in `dist`."""
    copy = shutil.copytree(published_copy(), shared_folder() / "release")
    # maturin asks Cargo about the dependencies of every system, which a build never downloads.
    run("maturin", "build", "--release", "--out", "dist", cwd=copy, env=QUICK_BUILD | {"CARGO_NET_OFFLINE": "false"})
    run("bash", "-ec", f"unzip -j dist/*.whl '*/scripts/matrixgen' && tar -czf dist/{ARCHIVE} matrixgen && rm matrixgen", cwd=copy)
    run("tools/release/record", "dist", URL, cwd=copy)
    return copy


class Release(InRepository):
    def setUp(self):
        super().setUp()
        self.served = shutil.copytree(release() / "dist", self.scratch / "served")
        self.wrapper = [sys.executable, HERE / "with_server.py", self.served]

    def check(self, action=None):
        self.write("CMakeLists.txt", "")
        self.matrixgen("init", "--action", ACTION)
        self.matrixgen("generate")
        self.push()
        return self.act(workflow="check-workflows.yml", event="pull_request", action=action or release(), wrapper=self.wrapper, env=OFFLINE)

    def test_the_action_runs_a_good_file_and_builds_nothing(self):
        result = self.check()
        self.assert_run(result, True, f"Verified {URL}/{ARCHIVE}", "3 workflows are current")
        self.assertEqual(result.stdout.count("GET /"), 1)
        self.assertNotIn("Build matrixgen", result.stdout)

    def test_the_action_refuses_a_file_that_was_swapped(self):
        self.write("matrixgen", "#!/bin/sh\necho the swapped one ran\n").chmod(0o755)
        run("tar", "-czf", self.served / ARCHIVE, "--remove-files", "matrixgen", cwd=self.work)
        result = self.check()
        self.assert_run(result, False, "is not the file that was released")
        self.assertNotIn("the swapped one ran", result.stdout)

    def test_the_action_builds_when_there_is_no_file(self):
        (self.served / ARCHIVE).unlink()
        self.assert_run(self.check(), True, "is built from its sources", "3 workflows are current")

    def test_changed_sources_do_not_get_the_released_binary(self):
        fork = shutil.copytree(release(), self.scratch / "fork")
        with (fork / "src/main.rs").open("a") as source:
            source.write("\n")
        result = run("unshare", "-n", *self.wrapper, "bash", fork / "tools/release/download", self.scratch / "got", env=OFFLINE | {"RUNNER_OS": "Linux", "RUNNER_ARCH": "X64"})
        self.assertEqual(result.stdout, "")
        self.assertFalse((self.scratch / "got").exists())

    def test_the_readmes_pip_command_installs_the_wheel(self):
        command = re.search(r"pip install [^`\n]*RELEASE[^`\n]*", (ROOT / "README.md").read_text())[0].replace("RELEASE", URL)
        run(sys.executable, "-m", "venv", self.scratch / "venv")
        programs = self.scratch / "venv/bin"
        run("unshare", "-n", *self.wrapper, *f"{programs}/{command}".split(), cwd=self.work, env=OFFLINE)
        self.write("CMakeLists.txt", "")
        run(programs / "matrixgen", "init", cwd=self.work)
        self.assertIn("wrote .github/workflows/ci.yml", run(programs / "matrixgen", "generate", cwd=self.work).stdout)

    def test_the_documented_pre_commit_hooks_use_the_wheel(self):
        config = re.search(r"```yaml .pre-commit-config.yaml\n(.*?)```", (ROOT / "docs/upkeep.md").read_text(), re.S)[1]
        self.write(".pre-commit-config.yaml", config.replace("RELEASE", URL))
        self.generate("", "on: push\njobs: {a: {runs-on: ubuntu-24.04, steps: [run: make]}}")
        self.write(".github/workflows/old.yml", "on: push\njobs: {a: {runs-on: macos-13, steps: [run: make]}}")
        commit(self.work)
        env = OFFLINE | {"PRE_COMMIT_HOME": str(self.scratch / "pre-commit")}
        result = run("unshare", "-n", *self.wrapper, "pre-commit", "run", "--all-files", cwd=self.work, env=env, check=False)
        self.assert_run(result, False, "retired-runner", "Passed")
