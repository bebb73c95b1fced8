name: onnx-resize-fix
description: Fails if a Resize in your ONNX models would be refused or miscomputed by your backend
inputs:
  paths:
    description: Models and folders, as words, and no globs; put quotes around one that has a space
    default: .
  target:
    description: The backends, such as qnn-htp,ort-cpu
  baseline:
    description: A file from --write-baseline, whose faults pass
  config:
    description: An options file
  args:
    description: Further options, as words
  source:
    description: A wheel from `tools/dev package`. Without one, the tool is compiled, which takes minutes
runs:
  using: composite
  steps:
    # Inputs come as variables, so that none can become part of a script.
    - name: Install onnx-resize-fix
      shell: bash
      env:
        SOURCE: ${{ inputs.source }}
      run: |
        python3 -m venv "$RUNNER_TEMP/onnx-resize-fix"
        tool=$RUNNER_TEMP/onnx-resize-fix/bin
        [[ -e $tool/onnx-resize-fix ]] || "$tool/pip" install --quiet "${SOURCE:-$GITHUB_ACTION_PATH}"
    - name: Check the models
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        TARGET: ${{ inputs.target }}
        BASELINE: ${{ inputs.baseline }}
        CONFIG: ${{ inputs.config }}
        ARGS: ${{ inputs.args }}
      run: |
        words=$(xargs printf '%s\n' <<<"$ARGS -- $PATHS")
        mapfile -t words <<<"$words"
        "$RUNNER_TEMP/onnx-resize-fix/bin/onnx-resize-fix" --check --format github \
          ${TARGET:+"--target=$TARGET"} ${BASELINE:+"--baseline=$BASELINE"} ${CONFIG:+"--config=$CONFIG"} \
          "${words[@]}"
