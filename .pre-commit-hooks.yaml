- id: onnx-resize-fix
  name: onnx-resize-fix
  description: Reports Resize nodes that the target refuses or miscomputes.
  entry: onnx-resize-fix --check --quiet
  language: python
  files: (?i)\.onnx$
  # The side files in which macOS keeps attributes.
  exclude: (^|/)\._[^/]*$
  # It uses every core by itself.
  require_serial: true
