"""A scratch repository in which generated workflows really run, under act and without a network."""

import atexit
import functools
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
MATRIXGEN = TARGET / "debug/matrixgen"
ACTION = "owner/matrixgen@" + "0123456789" * 4
LABELS = ["ubuntu-latest", "ubuntu-22.04", "ubuntu-24.04", "own"]
# These tests are about the action and the hook, so their builds need not be optimised.
QUICK_BUILD = {
    "CARGO_NET_OFFLINE": "true",
    "CARGO_TARGET_DIR": str(TARGET / "live"),
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
    "CARGO_PROFILE_RELEASE_LTO": "off",
    "CARGO_PROFILE_RELEASE_CODEGEN_UNITS": "16",
}

Result = subprocess.CompletedProcess[str]


def run(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None, check: bool = True) -> Result:
    identity = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | identity | (env or {}), text=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=900,
    )
    assert not check or done.returncode == 0, f"{command}\n{done.stdout}"
    return done


@functools.cache
def shared_folder() -> Path:
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    return folder


@functools.cache
def published_copy() -> Path:
    """This project as a repository of its own, with any uncommitted changes."""
    copy = shared_folder() / "matrixgen"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard").stdout.splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, copy / name)
    commit(copy)
    return copy


def commit(folder: Path) -> None:
    run("git", "init", "-q", "-b", "main", cwd=folder)
    run("git", "add", "-A", cwd=folder)
    run("git", "commit", "-qm", "Change", cwd=folder)


class InRepository(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.work, self.origin, self.store = (self.scratch / name for name in ("work", "origin.git", "store"))
        self.work.mkdir()
        run("git", "init", "-q", "--bare", "-b", "main", self.origin)
        run("git", "init", "-q", "-b", "main", self.work)

    def write(self, path: str, text: str) -> Path:
        file = self.work / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def edit(self, path: str, old: str, new: str) -> None:
        text = (self.work / path).read_text()
        self.assertIn(old, text)
        self.write(path, text.replace(old, new))

    def matrixgen(self, *arguments: str) -> str:
        return run(MATRIXGEN, *arguments, cwd=self.work).stdout

    def push(self) -> None:
        commit(self.work)
        run("git", "push", "-q", self.origin, "main", cwd=self.work)

    def generate(self, config: str, template: str) -> None:
        self.write("matrix.toml", config)
        self.write(".github/templates/ci.yml", template)
        self.matrixgen("generate")
        self.push()

    def act(self, *arguments: str, workflow: str = "ci.yml", event: str = "push", env: dict[str, str] | None = None,
            action: Path | None = None, wrapper: Sequence[str | Path] = ()) -> Result:
        path = self.work / ".github/workflows" / workflow
        used = set(re.findall(r"uses: actions/([\w-]+)[\w/]*@(\w+)", path.read_text() + (ROOT / "action.yml").read_text()))
        sources = {f"actions/{name}@{ref}": HERE / "actions" / name for name, ref in used} | {ACTION: action or published_copy()}
        places = {"ORIGIN": self.origin, "STORE": self.store, "CACHE": shared_folder() / "cache"}
        # act drops the last lines of a step that fails before they have been read.
        places["BASH_ENV"] = self.scratch / "linger.sh"
        places["BASH_ENV"].write_text("trap '[ $? = 0 ] || sleep 1' EXIT\n")
        options = [f"--local-repository={name}={folder}" for name, folder in sources.items()]
        options += [f"--platform={label}=-self-hosted" for label in LABELS]
        options += [f"--env={key}={value}" for key, value in (places | QUICK_BUILD | (env or {})).items()]
        return run(
            "unshare", "-n", *wrapper, "act", event, "-W", path, "--no-cache-server", "--action-offline-mode", "--no-skip-checkout",
            "--container-daemon-socket", "-", "--action-cache-path", self.scratch / "act", *options, *arguments,
            cwd=self.work, check=False,
        )

    def assert_run(self, result: Result, passes: bool, *parts: str) -> None:
        self.assertEqual(result.returncode == 0, passes, result.stdout)
        for part in parts:
            self.assertIn(part, result.stdout)
