"""Requests made up from the OpenAPI document, valid and not, never cause a server error."""

import subprocess
import sys


def test_schemathesis_finds_no_server_error(serving, store, tmp_path):
    (tmp_path / "notes").mkdir()
    # With a made-up name for the brain, most requests would be refused before they got far.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\nbrain = "shop"\n')
    options = ["--store", store, "--embedder", "none", "--allow-read", tmp_path / "notes"]
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    with serving("serve", "--allow-erase", *options) as url:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json"]
        command += ["--checks", checks, "--exclude-path", "/v1/events"]  # a stream has no end
        command += ["--phases", "fuzzing", "--max-examples", "5", "--seed", "1", "--no-shrink"]
        command += ["--header", f"Authorization: {url.headers['Authorization']}"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "generated" in run.stdout
