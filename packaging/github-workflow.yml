# Tests a CMake CUDA project on a runner with no GPU. Copy this to .github/workflows/cuda.yml, and name the image that
# you built from Heddle's packaging/Dockerfile.
name: CUDA tests
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    container: ghcr.io/YOUR_ORGANIZATION/heddle
    steps:
      - uses: actions/checkout@v4
      - run: cmake -S . -B build -DCMAKE_BUILD_TYPE=Release
      - run: cmake --build build --parallel
      - run: ctest --test-dir build --output-on-failure
