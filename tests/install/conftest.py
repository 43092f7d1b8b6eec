"""Lends these tests the helpers of tests/http and docs/tools."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests" / "http"), str(ROOT / "docs" / "tools")]
