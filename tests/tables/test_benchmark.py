"""The quick mode of the encodings benchmark: every workload gives one answer in all encodings."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "perf" / "encodings.py"


def test_checksums_agree_across_encodings():
    command = [sys.executable, SCRIPT, "--quick", "--cells", "held-out"]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr
    assert "agree across encodings in 80 cells" in finished.stdout
