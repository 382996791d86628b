# Tests a CMake CUDA project on a runner with no GPU. Copy this to .github/workflows/cuda.yml, and for OWNER name the
# account that holds Heddle's repository.
name: CUDA tests
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/heddle@main
      - run: cmake -S . -B build -DCMAKE_BUILD_TYPE=Release
      - run: cmake --build build --parallel
      - run: ctest --test-dir build --output-on-failure
