# Builds and tests the packages. For a tag it also makes a release of them, and uploads the wheels to PyPI if the
# repository's variable PUBLISH_TO_PYPI is true and PyPI trusts this workflow.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { machine: x86_64, runner: ubuntu-24.04 }
          - { machine: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -F "project(Heddle VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: make package
      - run: packaging/audit-wheel dist/*.whl
      - run: packaging/try-package dist/*.whl
      - run: packaging/try-package dist/*.tar.gz
      - run: sudo packaging/try-package dist/*.deb
      - name: Try the oldest system that is supported
        run: >-
          docker run --rm -v "$PWD:/heddle:ro" almalinux:8 bash -c
          'dnf install -y -q gcc-c++ make cmake tar gzip && /heddle/packaging/try-package /heddle/dist/*.tar.gz'
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.machine }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: cd dist && sha256sum -- * | tee ../SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" dist/* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: rm dist/*.deb dist/*.tar.gz
      - uses: pypa/gh-action-pypi-publish@release/v1
