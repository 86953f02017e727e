name: podfate
description: Says what the cluster will do with your manifests, and annotates the lines that stop them.
inputs:
  paths:
    description: Files and folders of manifests, separated by spaces.
    required: true
  arguments:
    description: Further flags of podfate check.
    default: ""
  allow-unknown:
    description: Whether the step passes when podfate cannot tell.
    default: "false"
runs:
  using: composite
  steps:
  - id: source
    shell: bash
    working-directory: ${{ github.action_path }}
    run: echo "digest=$(find Cargo.lock crates -type f -print0 | sort -z | xargs -0 cat | sha256sum | cut -c1-32)" >> "$GITHUB_OUTPUT"
  - id: cache
    uses: actions/cache@v4
    with:
      path: ${{ runner.temp }}/podfate
      key: podfate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
  - if: steps.cache.outputs.cache-hit != 'true'
    shell: bash
    run: cargo install --locked --path "$GITHUB_ACTION_PATH/crates/podfate" --root "$RUNNER_TEMP/podfate"
  - shell: bash
    env:
      WORDS: ${{ inputs.paths }} ${{ inputs.arguments }}
      ALLOW_UNKNOWN: ${{ inputs.allow-unknown }}
    run: |
      read -r -a words <<< "${WORDS//$'\n'/ }"
      code=0
      "$RUNNER_TEMP/podfate/bin/podfate" check -o github "${words[@]}" || code=$?
      if [[ $code == 3 && $ALLOW_UNKNOWN == true ]]; then code=0; fi
      exit "$code"
