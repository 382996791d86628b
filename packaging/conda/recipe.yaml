# From the repository's root: rattler-build build --recipe packaging/conda/recipe.yaml -c conda-forge
context:
  llvm: "22.*"

package:
  name: heddle
  version: "0.1.0"

source:
  - path: ../..
  # For pocketfft alone. scripts/fetch-headers pins the same file.
  - url: https://pypi.org/packages/source/n/numpy/numpy-2.3.5.tar.gz
    sha256: 784db1dcdab56bf0517743e746dfb0f885fc68d948aba86eeec2cba234bdf1c0
    target_directory: numpy

build:
  # Under opt/, bin/nvcc and the headers shadow nothing of NVIDIA's in the same environment.
  script:
    - mkdir -p .deps && cp -r numpy/numpy/fft/pocketfft .deps
    - >-
      cmake -S . -B build-conda -G Ninja -DHEDDLE_TESTS=OFF -DCMAKE_PREFIX_PATH="$PREFIX"
      -DCMAKE_C_COMPILER="$PREFIX/bin/clang" -DCMAKE_CXX_COMPILER="$PREFIX/bin/clang++"
    - cmake --build build-conda
    - cmake --install build-conda --prefix "$PREFIX/opt/heddle"
    - rm -r "$PREFIX/opt/heddle/lib/heddle/preludes"
    - ln -s ../opt/heddle/bin/heddle ../opt/heddle/bin/heddle-nvcc "$PREFIX/bin"
    - ln -s ../../../include/cccl "$PREFIX/opt/heddle/include/cccl"
    - ln -s ../../../include/nvtx3 "$PREFIX/opt/heddle/include/nvtx3"

requirements:
  build:
    - cmake >=3.25
    - ninja
  host:
    - clangxx ${{ llvm }}
    - clangdev ${{ llvm }}
    - llvmdev ${{ llvm }}
    - llvm-tools ${{ llvm }}
    - lld ${{ llvm }}
    - xxhash
    - libopenblas
  run:
    - clangxx ${{ llvm }}
    - libclang-cpp ${{ llvm }}
    - lld ${{ llvm }}
    - llvm-openmp
    - libopenblas
    - cccl 3.0.*
    - nvtx-c

tests:
  - script:
      - heddle run examples/leibniz_pi.cu
    files:
      source:
        - examples/leibniz_pi.cu

about:
  summary: CUDA programs on any CPU, and on an NVIDIA GPU where there is one
