"""The README's way to install, with a repository on this machine as its URL."""

import re

from support import QUICK_BUILD, ROOT, InRepository, published_copy, run


class Install(InRepository):
    def test_the_readmes_command_works_as_written(self):
        command = re.search(r"cargo install\s[^`\n]*--git URL[^`\n]*", (ROOT / "README.md").read_text())[0]
        # Offline, Cargo would not even clone a folder.
        env = QUICK_BUILD | {"CARGO_NET_OFFLINE": "false", "CARGO_INSTALL_ROOT": str(self.scratch)}
        run(*command.replace("URL", published_copy().as_uri()).split(), cwd=self.work, env=env)
        self.assertEqual(run(self.scratch / "bin/matrixgen", "--version").stdout, self.matrixgen("--version"))
