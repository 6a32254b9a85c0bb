# What ./cudalab installs into build/environment where there is no root or no CUDA toolkit.
# The cuda- lines are left out when the machine has its own nvcc.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.6
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cccl
  - cuda-cupti-dev
  - cuda-profiler-api
  - gcc=13
  - gxx=13
  - binutils
  - cmake
  - ninja
  - pkg-config
  - yaml-cpp
  - fmt=12
  - nlohmann_json
  - cli11
  - cereal
  - libarchive
  - libutf8proc
  - libboost-headers
  - libseccomp
  - elfutils
  - openssl
  - zlib
  - liblzma-devel
  - doctest
