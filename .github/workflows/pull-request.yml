name: pull request
on:
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - run: rustup toolchain install stable --profile default && rustup default stable
    - uses: mamba-org/setup-micromamba@v2
    - run: .ci/run
