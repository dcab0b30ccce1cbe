import subprocess
import sys

STAND_IN = """
import os

print("variable:", os.environ.get("ORT_DISABLE_TELEMETRY"))


def disable_telemetry_events():
    print("events: off")
"""


def test_telemetry_is_off_before_onnxruntime_loads(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    (tmp_path / "onnxruntime.py").write_text(STAND_IN)
    command = [sys.executable, "-c", "import ecphora.core.models.network"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["variable: 1", "events: off"]
