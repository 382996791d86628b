name: Set up Heddle
description: Installs Heddle, so that CUDA code builds and runs on a Linux runner with no GPU, and keeps its kernel cache.

inputs:
  package:
    description: >-
      The path or URL of Heddle's tarball. By default it is that of the release which `uses` names. For a branch or a
      commit it is built, once, and kept in the cache.
    default: ""
  toolkit:
    description: Whether Heddle becomes the job's CUDA toolkit, with its `nvcc` on PATH and CUDA_HOME set.
    default: "true"
  cache:
    description: Whether compiled kernels are kept between runs.
    default: "true"

outputs:
  home:
    description: The folder that holds bin/, include/ and lib/.
    value: ${{ steps.install.outputs.home }}

runs:
  using: composite
  steps:
    - id: identify
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/github-action" identify'
    - if: inputs.package == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/heddle-package
        key: heddle-package-${{ runner.arch }}-${{ steps.identify.outputs.sources }}
    - if: inputs.cache == 'true'
      uses: actions/cache@v4
      with:
        path: ${{ steps.identify.outputs.cache }}
        # An entry cannot be changed, so each run saves its own, and starts from the newest.
        key: heddle-cache-${{ runner.arch }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}
        restore-keys: heddle-cache-${{ runner.arch }}-${{ github.job }}-${{ strategy.job-index }}-
    - id: install
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
        TOOLKIT: ${{ inputs.toolkit }}
        REPOSITORY: ${{ github.action_repository }}
        RELEASE: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/packaging/github-action" install'
