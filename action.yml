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
  baseline:
    description: A file from podfate check --update-baseline. Only findings that it lacks fail the step, and are annotated.
    default: ""
  fail-on:
    description: The least severity that fails the step, error (the default) or warning.
    default: ""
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
      BASELINE: ${{ inputs.baseline }}
      FAIL_ON: ${{ inputs.fail-on }}
    run: |
      read -r -a words <<< "${WORDS//$'\n'/ }"
      if [[ -n $BASELINE ]]; then words+=(--baseline "$BASELINE"); fi
      if [[ -n $FAIL_ON ]]; then words+=(--fail-on "$FAIL_ON"); fi
      code=0
      "$RUNNER_TEMP/podfate/bin/podfate" check -o github "${words[@]}" || code=$?
      if [[ $code == 3 && $ALLOW_UNKNOWN == true ]]; then code=0; fi
      exit "$code"
