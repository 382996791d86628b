# From the repository's root: rattler-build build --recipe packaging/conda/recipe.yaml -c conda-forge
package:
  name: heddle
  version: "0.1.0"

source:
  path: ../..

build:
  # Under opt/, bin/nvcc and the headers shadow nothing of NVIDIA's in the same environment.
  # The first step fetches CCCL, NVTX, pocketfft and Sobol's numbers with pip.
  script:
    - unset PIP_NO_INDEX
    - PACKAGE_TOOLS="$BUILD_PREFIX" JOBS="$CPU_COUNT" scripts/package "$PREFIX/opt" folder
    - mkdir -p "$PREFIX/bin"
    - ln -s ../opt/heddle/bin/heddle ../opt/heddle/bin/heddle-nvcc "$PREFIX/bin"
  # The install is self-contained, and can be moved as it is.
  dynamic_linking:
    binary_relocation: false
  prefix_detection:
    ignore: true

requirements:
  # As in ../toolchain.txt.
  build:
    - clangxx=22
    - clangdev=22
    - llvmdev=22
    - lld=22
    - llvm-openmp=22
    - sysroot_${{ target_platform }}=2.28
    - libstdcxx-devel_${{ target_platform }}=14
    - libgcc-devel_${{ target_platform }}=14
    - libopenblas
    - xxhash
    - nlohmann_json
    - zlib
    - zstd-static
    - cmake>=3.25
    - ninja
    - python=3.12
    - pip
  run:
    - __glibc >=2.28
    - gxx
  ignore_run_exports:
    from_package: [llvm-openmp, libopenblas]

tests:
  - script:
      - heddle doctor
      - heddle run "$PREFIX/opt/heddle/share/heddle/examples/leibniz_pi.cu"

about:
  summary: CUDA programs on any CPU, and on an NVIDIA GPU where there is one
