name: Models
on: [push, pull_request]
permissions:
  contents: read
jobs:
  resize:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install onnx-resize-fix
        env:
          # A wheel from `tools/dev package`, or git+ and the address of your copy of the repository.
          SOURCE: ${{ vars.ONNX_RESIZE_FIX_SOURCE }}
        run: pip install "$SOURCE"
      - name: Check the models
        run: onnx-resize-fix --check --target qnn-htp --format github models
