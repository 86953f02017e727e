name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
        - {platform: linux-amd64, runner: ubuntu-24.04}
        - {platform: linux-arm64, runner: ubuntu-24.04-arm}
        - {platform: darwin-amd64, runner: macos-15-intel}
        - {platform: darwin-arm64, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - run: rustup toolchain install stable --profile minimal && rustup default stable
    - run: packaging/release build ${{ matrix.platform }}
    - name: Run the main job, with the program of this tag's version
      run: |
        podfate=$PWD/target/programs/${GITHUB_REF_NAME#v}/${{ matrix.platform }}/podfate
        cd examples/gpu-driver
        [[ $("$podfate" check driver.yaml --config 1.34.toml || true) == *"error[pod-security]"* ]] || exit 1
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.platform }}
        path: target/programs
  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - uses: actions/download-artifact@v4
      with:
        path: target/programs
        merge-multiple: true
    - run: packaging/release pack "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
    - run: gh release create "$GITHUB_REF_NAME" dist/* --generate-notes
      env:
        GH_TOKEN: ${{ github.token }}
