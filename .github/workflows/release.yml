# Builds every program, and the page with the manual. For a tag, also publishes them; by hand, only builds and tests.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        platform: [linux-x86_64, linux-aarch64, windows-x86_64, macos-arm64, web]
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings "project(onnx-resize-fix VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: tools/dev package ${{ matrix.platform }}
        env:
          MANUAL_URL: https://${{ github.repository_owner }}.github.io/${{ github.event.repository.name }}/manual/
          SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.platform }}
          path: |
            build/dist/*.tar.gz
            build/dist/*.zip
            build/dist/*.whl
          if-no-files-found: error

  # Nothing is published that has not run on its own system.
  test:
    needs: package
    runs-on: ${{ matrix.system }}
    strategy:
      matrix:
        include:
          - { platform: linux-x86_64, system: ubuntu-24.04 }
          - { platform: linux-aarch64, system: ubuntu-24.04-arm }
          - { platform: windows-x86_64, system: windows-2022 }
          - { platform: macos-arm64, system: macos-15 }
    env:
      ORT_DISABLE_TELEMETRY: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: dist-${{ matrix.platform }}
          path: dist
      - run: python -m pip install dist/*.whl onnxruntime==1.26.0 onnx==1.22.0 pytest==8.4.2
      - run: onnx-resize-fix models/nearest-floor.onnx -o fixed.onnx --target no-resize --verify
      - if: runner.os == 'Windows'
        run: python -m pytest tests/windows
      - id: wheel
        run: echo "path=$(echo dist/*.whl)" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          source: ${{ steps.wheel.outputs.path }}
          paths: fixed.onnx
          target: no-resize

  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    # The package index must name this workflow and environment as a trusted publisher.
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - name: Release the archives and wheels
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum -- *) >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/* SHA256SUMS
          mkdir wheels && cp dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@v1.13.0
        with:
          packages-dir: wheels

  page-and-manual:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    # Its rules must let tags deploy.
    environment: github-pages
    permissions:
      pages: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist-web
      - run: mkdir site && tar --extract --strip-components=1 --directory site --file ./*-web.tar.gz
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - uses: actions/deploy-pages@v4
