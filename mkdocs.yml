site_name: onnx-resize-fix
site_description: Makes the Resize nodes of an ONNX model run correctly on the backend that you name
theme:
  name: material
  # The manual asks nothing of another site.
  font: false
  icon:
    logo: material/resize
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: indigo }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: indigo }
  features: [content.code.copy, navigation.footer, search.highlight]
hooks: [tools/manual/hooks.py]
markdown_extensions:
  - toc: { permalink: true }
  - pymdownx.superfences
validation:
  nav: { omitted_files: warn, not_found: info }
  links: { anchors: warn, unrecognized_links: warn }
not_in_nav: rules/*
nav:
  - Home: index.md
  - Tutorial: tutorial.md
  # The page, in whose folder the manual is published.
  - Playground: ../index.html
  - Installing: install.md
  - Usage: usage.md
  - Python: python.md
  - Questions: faq.md
  - Guides:
      - debugging.md
      - frameworks.md
      - dynamic.md
      - float16.md
      - resampling.md
      - ci.md
      - recipes.md
  - Backends:
      - backends.md
      - onnx-runtime.md
      - tensorrt.md
      - opencv.md
      - openvino.md
      - coreml.md
      - ncnn.md
      - mnn.md
      - litert.md
      - directml.md
      - qualcomm-npu.md
      - qualcomm-gpu.md
      - rockchip.md
      - qonnx-finn.md
      - profiles.md
      - runners.md
  - Reference:
      - rules.md
      - verify.md
      - opsets.md
      - files.md
      - performance.md
      - tested.md
      - changelog.md
