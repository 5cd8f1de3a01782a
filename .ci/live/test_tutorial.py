"""The tutorial, word for word. `tests/integration/docs.rs` compares what its commands print."""

import os
import re

from support import MATRIXGEN, ROOT, InRepository, run


class Tutorial(InRepository):
    def test_it_ends_with_a_job_that_builds_as_its_name_says(self):
        env = {"PATH": f"{MATRIXGEN.parent}:{os.environ['PATH']}", "XDG_CACHE_HOME": str(self.scratch)}
        for kind, path, text in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.S | re.M):
            if kind == "sh":
                last = run("unshare", "-n", "bash", "-ec", text, cwd=self.work, env=env)
            elif kind == "console":
                for command, printed in re.findall(r"^\$ (.*)\n(.*)", text, re.M):
                    self.assert_run(run("bash", "-c", command, cwd=self.work, env=env, check=False), not printed.startswith("error"))
            elif path != "output":
                self.write(path, text)
        self.assert_run(last, True, "-std=c++20", "100% tests passed")
        self.assertEqual(run("git", "status", "--short", cwd=self.work).stdout, "")
