"""A pass for Olive workflows. Run the workflow with `package_config=package_config()`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from olive.model import ONNXModelHandler
from olive.model.utils import resolve_onnx_path
from olive.package_config import OlivePackageConfig
from olive.passes import Pass
from olive.passes.onnx.common import get_external_data_config, model_proto_to_olive_model
from olive.passes.pass_config import PassConfigParam

from onnx_resize_fix import repair


class ResizeFix(Pass):  # type: ignore[misc]
    """Makes the resampling nodes correct on the target. The pass fails if a fault remains."""

    @classmethod
    def _default_config(cls, _accelerator_spec: Any) -> dict[str, PassConfigParam]:
        return {
            "target": PassConfigParam(
                type_=str | list[str],
                description="A backend, or a list of them. By default, the workflow's "
                "execution provider.",
            ),
            "options": PassConfigParam(
                type_=dict, description="Other options of onnx_resize_fix.repair."
            ),
            **get_external_data_config(),
        }

    def _run_for_config(
        self, model: ONNXModelHandler, config: Any, output_model_path: str
    ) -> ONNXModelHandler:
        provider = self.accelerator_spec.execution_provider
        target = config.target or getattr(provider, "value", provider)
        repaired = repair(model.load_model(), **{"target": target, **(config.options or {})})
        path = resolve_onnx_path(output_model_path, Path(model.model_path).name)
        return model_proto_to_olive_model(repaired, path, config)


def package_config() -> dict[str, Any]:
    """Olive's own list of passes, with ResizeFix added."""
    config: dict[str, Any] = json.loads(
        Path(OlivePackageConfig.get_default_config_path()).read_text(encoding="utf-8")
    )
    config["passes"]["ResizeFix"] = {
        "module_path": f"{__name__}.ResizeFix",
        "supported_providers": ["*"],
        "supported_accelerators": ["*"],
        "supported_precisions": ["*"],
    }
    return config
