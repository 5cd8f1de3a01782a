"""`matrixgen run --host`, which hands one check to act."""

from support import HERE, MATRIXGEN, InRepository, run

CONFIG = 'matrix.m.axes = { os = ["ubuntu-24.04", "macos-15"], code = [0, 7] }'
TEMPLATE = """
on: [pull_request]
jobs:
  prepare:
    strategy: {matrix: m, compact: true}
    outputs: {word: "${{ steps.make.outputs.word }}"}
    steps:
      - id: make
        run: echo word=prepared >> "$GITHUB_OUTPUT"; echo prepare-${{ matrix.code }}-ran
  unrelated: {runs-on: ubuntu-24.04, steps: [run: echo unrelated-ran]}
  test:
    needs: prepare
    if: github.ref == 'refs/heads/never'
    timeout-minutes: 5
    strategy: {matrix: m, compact: COMPACT}
    steps:
      - uses: actions/checkout@v7
      - run: test -f matrix.toml; touch left-behind; test -z "${{ secrets.GITHUB_TOKEN }}"
      - run: echo ${{ needs.prepare.outputs.word }}-${{ matrix.code }}-at-${{ strategy.job-index }}; sleep 1; exit ${{ matrix.code }}
"""


class Run(InRepository):
    def run_check(self, name):
        return run("unshare", "-n", MATRIXGEN, "run", "--host", name, cwd=self.work, check=False, env={"XDG_CACHE_HOME": str(self.scratch)})

    def test_one_cell_runs_with_what_it_needs_and_gives_its_exit_code(self):
        for compact in ["false", "true"]:
            self.generate(CONFIG, TEMPLATE.replace("COMPACT", compact))
            passed = self.run_check("test (ubuntu-24.04, 0)")
            self.assert_run(passed, True, "may install packages", "leaving out `prepare (macos-15, 0)`", "| prepare-7-ran", "| prepared-0-at-0")
            self.assertNotRegex(passed.stdout, "unrelated-ran|prepared-7")
            failed = self.run_check("test-ubuntu-24-04-7")
            self.assertEqual(failed.returncode, 1)
            self.assertIn("| prepared-7-at-1", failed.stdout)
            self.assertEqual(run("git", "status", "--short", "--ignored", cwd=self.work).stdout, "")

    def test_a_failure_of_a_needed_job_is_not_a_pass(self):
        self.generate("", "on: push\njobs:\n  a: {runs-on: ubuntu-24.04, steps: [run: exit 1]}\n  b: {needs: a, runs-on: ubuntu-24.04, steps: [run: echo b-ran]}")
        result = self.run_check("b")
        self.assertEqual(result.returncode, 1)
        self.assertNotIn("| b-ran", result.stdout)

    def test_a_needed_job_that_is_skipped_does_not_skip_the_check(self):
        self.generate("", "on: push\njobs:\n  a: {if: vars.NEVER, runs-on: ubuntu-24.04, steps: [run: exit 1]}\n  b: {needs: a, runs-on: ubuntu-24.04, steps: [run: echo b-ran]}")
        self.assert_run(self.run_check("b"), True, "| b-ran")

    def test_an_artifact_gets_a_server(self):
        self.generate("", "on: push\njobs:\n  a: {runs-on: ubuntu-24.04, steps: [run: echo at $ACTIONS_RUNTIME_URL, {if: vars.NEVER, uses: ./upload-artifact@v7}]}")
        result = run("unshare", "-n", "python3", HERE / "with_server.py", self.work, MATRIXGEN, "run", "--host", "a", cwd=self.work, check=False)
        self.assert_run(result, True, "| at http://127.0.0.1:")
