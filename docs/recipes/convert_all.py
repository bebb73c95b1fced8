"""convert_all.py MODELS OUTPUT TARGET...: writes a verified copy of each model for each target."""

import sys
from pathlib import Path

import onnx_resize_fix


def convert_all(models: Path, output: Path, targets: list[str]) -> int:
    worst = 0
    for model in sorted(models.rglob("*.onnx")):
        for target in targets:
            result = output / target / model.relative_to(models)
            result.parent.mkdir(parents=True, exist_ok=True)
            report = onnx_resize_fix.fix(model, result, target=target, verify=True)
            (outcome,) = report["models"]
            print(f"{model} for {target}: {outcome['error'] or outcome['status']}")
            worst = max(worst, report["exit_status"])
    return worst


if __name__ == "__main__":
    sys.exit(convert_all(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
