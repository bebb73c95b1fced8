# A Vulkan driver that runs on the CPU, for the WebGPU provider.
channels:
  - conda-forge
dependencies:
  - mesa-lavapipe=26.2.3
  - libvulkan-loader=1.4.357.0
