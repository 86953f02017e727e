name: podfate
description: Says what the cluster will do with your manifests, and annotates the lines that stop them.
inputs:
  paths:
    description: Files and folders of manifests, separated by spaces.
    required: true
  release:
    description: The tag whose released binary is used. The default is the action's own ref, if that is a release.
    default: ""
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
  - id: released
    shell: bash
    env:
      RELEASE: ${{ inputs.release }}
      REF: ${{ github.action_ref }}
      REPOSITORY: ${{ github.action_repository || github.repository }}
    run: |
      [[ -n $RELEASE || $REF == v[0-9]* ]] || exit 0
      url=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/${RELEASE:-$REF}
      code=0
      "$GITHUB_ACTION_PATH/packaging/install" "$url" "$RUNNER_TEMP/podfate/bin" || code=$?
      if [[ $code == 0 ]]; then echo "found=true" >> "$GITHUB_OUTPUT"; fi
      if [[ $code == 3 && -z $RELEASE ]]; then code=0; fi
      exit "$code"
  - id: source
    if: steps.released.outputs.found != 'true'
    shell: bash
    working-directory: ${{ github.action_path }}
    run: echo "digest=$(find Cargo.lock crates -type f -print0 | sort -z | xargs -0 cat | sha256sum | cut -c1-32)" >> "$GITHUB_OUTPUT"
  - id: cache
    if: steps.released.outputs.found != 'true'
    uses: actions/cache@v4
    with:
      path: ${{ runner.temp }}/podfate
      key: podfate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
  - if: steps.released.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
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
