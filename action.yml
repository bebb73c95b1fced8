name: onnx-resize-fix
description: Fails if a Resize in your ONNX models would be refused or miscomputed by your backend
inputs:
  paths:
    description: Models and folders, as words, and no globs; put quotes around one that has a space or a backslash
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
    description: A wheel from `tools/dev package`. Without one, the tool is compiled, which takes minutes and needs Linux
runs:
  using: composite
  steps:
    # Inputs come as variables, so that none can become part of a script. macOS runs these with Bash 3.2.
    - name: Install onnx-resize-fix
      shell: bash
      env:
        SOURCE: ${{ inputs.source }}
      run: |
        if [[ -z $SOURCE && $RUNNER_OS != Linux ]]; then
          echo "::error::onnx-resize-fix compiles only on Linux. On $RUNNER_OS, set the input 'source' to a wheel."
          exit 2
        fi
        python=python3 scripts=bin
        if [[ $RUNNER_OS == Windows ]]; then python=python scripts=Scripts; fi
        "$python" -m venv "$RUNNER_TEMP/onnx-resize-fix"
        tool=$RUNNER_TEMP/onnx-resize-fix/$scripts
        [[ -e $tool/onnx-resize-fix || -e $tool/onnx-resize-fix.exe ]] ||
          "$tool/python" -m pip install --quiet "${SOURCE:-$GITHUB_ACTION_PATH}"
    - name: Check the models
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        TARGET: ${{ inputs.target }}
        BASELINE: ${{ inputs.baseline }}
        CONFIG: ${{ inputs.config }}
        ARGS: ${{ inputs.args }}
      run: |
        program=bin/onnx-resize-fix
        if [[ $RUNNER_OS == Windows ]]; then program=Scripts/onnx-resize-fix.exe; fi
        lines=$(xargs printf '%s\n' <<<"$ARGS -- $PATHS")
        words=()
        while IFS= read -r word; do words+=("$word"); done <<<"$lines"
        "$RUNNER_TEMP/onnx-resize-fix/$program" --check --format github \
          ${TARGET:+"--target=$TARGET"} ${BASELINE:+"--baseline=$BASELINE"} ${CONFIG:+"--config=$CONFIG"} \
          "${words[@]}"
