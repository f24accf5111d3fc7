"""The GitHub Action: actionlint's view of it, and its own script against a preview on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from sweepmark.demo import features as f
from tests.support.few_checks import write_few_checks
from tests.support.harness import ROOT, program

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def test_the_action_and_the_documented_workflow_pass_actionlint(tmp_path):
    for folder in (".git", ".github/workflows", "tools/sweepmark"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path / "tools/sweepmark")
    for page in ("owners", "vet"):
        documented = re.search(r"```yaml\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)[1]
        (tmp_path / f".github/workflows/{page}.yml").write_text(documented)
    # actionlint reads an action's inputs but not its steps, so those become a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (tmp_path / ".github/workflows/steps.yml").write_text(yaml.safe_dump(workflow))
    linted = subprocess.run([program("actionlint")], cwd=tmp_path, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout + linted.stderr) == (0, "")


def run_action(folder, inputs):
    """Runs the last step as the runner would, with this environment in place of the one that the action installs."""
    step = ACTION["runs"]["steps"][-1]
    given = {name: each.get("default", "") for name, each in ACTION["inputs"].items()} | inputs
    env = {name: given[re.fullmatch(r"\${{ inputs\.(\S+) }}", value)[1]] for name, value in step["env"].items()}
    env |= {"RUNNER_TEMP": str(folder), "GITHUB_STEP_SUMMARY": str(folder / "summary.md")}
    if not (folder / "sweepmark").exists():
        (folder / "sweepmark").symlink_to(Path(sys.executable).parents[1])
    script = ["bash", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(script, cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=300)


def test_a_failed_gate_fails_the_job_and_still_leaves_its_summary_and_findings(web, tmp_path):
    preview = web.add("localhost", f.readable_page, scheme="http")
    inputs = {
        "target": preview.origin,
        "as": "https://shop.test",
        "fail-under": "99",
        "sarif": "out/the findings.sarif",
    }
    inputs |= {"rubric": str(write_few_checks(tmp_path)), "args": f"--nameserver=127.0.0.1:{web.dns_port}\n\n--all\n"}
    result = run_action(tmp_path, inputs)
    assert (result.returncode, "did not reach a score of 99" in result.stderr) == (1, True)
    assert (tmp_path / "summary.md").read_text().startswith("## `localhost as https://shop.test`")
    (run,) = json.loads((tmp_path / "out/the findings.sarif").read_text())["runs"]
    assert [each["ruleId"] for each in run["results"]] == ["llms-txt"]
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*\n::\1::\n", result.stdout, re.DOTALL)


def test_vet_fails_the_job_with_its_findings_and_a_refusal_leaves_no_file(tmp_path):
    (tmp_path / ".mcp.json").write_text('{"mcpServers": {"ours": {"command": "node", "args": ["a.js"]}}}')
    inputs = {"command": "vet", "sarif": "vet.sarif"}
    refused = run_action(tmp_path, inputs | {"target": ".mcp.json\n", "args": "--locked\n--store=kept"})
    assert (refused.returncode, "There is no sweepmark.lock" in refused.stderr) == (2, True)
    assert not (tmp_path / "vet.sarif").exists()
    failed = run_action(tmp_path, inputs)
    assert (failed.returncode, ".mcp.json: ours: It starts node" in failed.stderr) == (1, True)
    (result,) = json.loads((tmp_path / "vet.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": ".mcp.json"}


def test_a_gate_that_vet_does_not_have_is_refused(tmp_path):
    assert run_action(tmp_path, {"command": "vet", "fail-under": "50"}).returncode == 2
