"""Runs cocotb tests on a kernel in Icarus: `simulate.py FOLDER MODULE`, where `cargo rhls synth` wrote FOLDER."""

import json
import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner


def main(folder: Path, module: str) -> int:
    report = folder / "report.json"
    top = json.loads(report.read_text(encoding="utf-8"))["module"]
    runner = get_runner("icarus")
    runner.build(sources=[folder / f"{top}.v"], hdl_toplevel=top, build_dir=folder / "icarus", timescale=("1ns", "1ps"))
    results = runner.test(test_module=module, hdl_toplevel=top, seed=1, extra_env={"REPORT": str(report)})
    tests, failures = get_results(results)
    return 0 if tests and not failures else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2]))
