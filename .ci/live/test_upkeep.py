"""The action, the two workflows that `init` writes, and the pre-commit hook, against a local bare repository."""

from support import ACTION, MATRIXGEN, QUICK_BUILD, InRepository, published_copy, run

SECRET = "--secret=MATRIXGEN_TOKEN=not-a-real-token"


class Upkeep(InRepository):
    def setUp(self):
        super().setUp()
        self.write("CMakeLists.txt", "")
        self.matrixgen("init", "--action", ACTION)
        self.matrixgen("generate")
        self.push()

    def make_stale(self):
        self.edit("matrix.toml", '"Debug", ', "")
        self.push()

    def regenerate(self, *arguments, **env):
        return self.act(*arguments, workflow="regenerate-workflows.yml", env=env)

    def commits(self):
        return int(run("git", "rev-list", "--count", "main", cwd=self.origin).stdout)

    def test_check_fails_when_stale_and_shows_the_jobs_that_change(self):
        self.make_stale()
        result = self.act(workflow="check-workflows.yml", event="pull_request")
        self.assert_run(result, False, "::error file=.github/workflows/ci.yml,line=", "4 check names will vanish")
        self.matrixgen("generate")
        self.push()
        result = self.act(workflow="check-workflows.yml", event="merge_group")
        self.assert_run(result, True, "3 workflows are current")
        self.assertNotIn("Installing", result.stdout)

    def test_stale_gets_one_commit_and_current_gets_none(self):
        self.make_stale()
        self.assert_run(self.regenerate(SECRET), True)
        self.assertEqual(self.commits(), 3)
        run("git", "pull", "-q", "--ff-only", self.origin, "main", cwd=self.work)
        self.matrixgen("check")
        self.assert_run(self.regenerate(SECRET), True)
        self.assertEqual(self.commits(), 3)

    def test_without_the_secret_there_is_a_patch(self):
        self.make_stale()
        self.assert_run(self.regenerate(), True, "git apply workflows.patch")
        self.assertEqual(self.commits(), 2)
        run("git", "apply", self.store / "workflows-patch/workflows.patch", cwd=self.work)
        self.matrixgen("check")

    def test_a_patch_that_touches_anything_else_is_refused(self):
        self.make_stale()
        forged = self.scratch / "forged"
        forged.mkdir()
        changes = [
            "echo x > CMakeLists.txt",
            "mkdir .github/workflows/sub && echo x > .github/workflows/sub/x.yml",
            "ln -s ../../matrix.toml .github/workflows/link.yml",
            "git mv matrix.toml .github/workflows/moved.yml",
        ]
        for change in changes:
            run("bash", "-c", f"{change} && git add -A && git diff --cached -M > {forged}/workflows.patch && git reset -q --hard", cwd=self.work)
            self.assert_run(self.regenerate(SECRET, FORGED=forged), False, "which is not a workflow file")
            self.assertEqual(self.commits(), 2)

    def test_a_bots_bump_is_not_undone(self):
        self.edit(".github/workflows/ci.yml", "3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1", "f" * 40 + " # v8.0.0")
        self.make_stale()
        self.assert_run(self.regenerate(SECRET), False, "matrixgen adopt")
        self.assertEqual(self.commits(), 2)

    def test_a_branch_that_moved_on_is_not_overwritten(self):
        self.make_stale()
        self.write("notes.txt", "")
        self.push()
        run("git", "reset", "-q", "--hard", "HEAD^", cwd=self.work)
        self.assert_run(self.regenerate(SECRET), False, "[rejected]")
        self.assertEqual(run("git", "log", "-1", "--format=%s", "main", cwd=self.origin).stdout, "Change\n")

    def test_a_crlf_checkout_passes(self):
        clone = self.scratch / "crlf"
        run("git", "clone", "-q", "-c", "core.autocrlf=true", self.origin, clone)
        self.assertIn(b"\r\n", (clone / ".github/workflows/ci.yml").read_bytes())
        run(MATRIXGEN, "check", cwd=clone)

    def test_the_pre_commit_hook(self):
        revision = run("git", "rev-parse", "HEAD", cwd=published_copy()).stdout.strip()
        self.write(".pre-commit-config.yaml", f"repos: [{{repo: '{published_copy()}', rev: '{revision}', hooks: [id: matrixgen-check]}}]")
        self.make_stale()
        env = QUICK_BUILD | {"PRE_COMMIT_HOME": str(self.scratch / "pre-commit")}
        self.assert_run(run("pre-commit", "run", "--all-files", cwd=self.work, env=env, check=False), False, "ci.yml is stale")
        self.matrixgen("generate")
        self.assert_run(run("pre-commit", "run", "--all-files", cwd=self.work, env=env), True, "Passed")
