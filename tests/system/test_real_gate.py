"""Twelve real servers, served from loopback and swept with no option but a source of advisories."""

import json

from tests.support.harness import program, run_process
from tests.support.osv_records import serve_exports
from tests.support.real_packages import MORE_NPM, MORE_PYPI, NPM, PYPI, serve_real_packages
from tests.support.registries import Registries
from tests.support.statements import KEY, predicate_of

# Each ends at once without its argument or its key.
NEED_A_VALUE = ("server-postgres", "server-slack", "server-brave-search")


def test_those_that_start_pass_and_the_others_are_degraded(cli, tmp_path):
    program("npm"), program("bwrap")
    purls = [*(f"pkg:npm/{name}" for name in NPM + MORE_NPM), *(f"pkg:pypi/{name}" for name in PYPI + MORE_PYPI)]
    (tmp_path / "list.txt").write_text("\n".join(purls))
    (tmp_path / "signing.key").write_bytes(KEY.private_bytes_raw())
    with Registries() as registries:
        serve_real_packages(registries, more=True)
        flags = registries.flags(osv=None, osv_exports=serve_exports(registries))
        assert run_process("sweep", "list.txt", "--name", "real", *flags, cwd=tmp_path).returncode == 0
        postgres = next(purl for purl in purls if purl.endswith("postgres"))
        given = cli("scan", postgres, "--json", "--arg", "postgresql://localhost/test", *flags)
    assert cli("attest", "--sweep", "real", "--key", "signing.key", "--out", "out").code == 0
    verdicts = {file.name.rpartition("_")[2].rpartition("-")[0]: predicate_of(file.read_text()) for file in tmp_path.glob("out/*")}  # fmt: skip
    names = [purl.rpartition("/")[2] for purl in purls]
    assert {name: each["verdict"] for name, each in verdicts.items()} == {
        name: "degraded" if name in NEED_A_VALUE else "pass" for name in names
    }
    # It lists its resources from the database, which is out of the sandbox's reach.
    record = json.loads(given.out)
    assert [tool["name"] for tool in record["tools"]] == ["query"] and "resources/list" in record["gateRefusal"]
    (unannotated,) = (each["message"] for each in verdicts["server-github"]["layers"][2]["findings"] if each["check_id"] == "destructive-annotations")  # fmt: skip
    assert "merge_pull_request" in unannotated and "push_files" in unannotated
