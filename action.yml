name: Sweepmark
description: Scores a site or an MCP server for AI agents, or vets MCP client configurations, and fails the job at a gate.
inputs:
  command:
    description: scan or vet.
    default: scan
  target:
    description: For scan, a site, a section, a preview or a package. For vet, configuration files, one a line, or none for those of the project.
  as:
    description: For scan, the site that the target is a preview of.
  baseline:
    description: For scan, a record that no check may fall behind.
  fail-under:
    description: For scan, the least score that passes.
  rubric:
    description: For scan, a rubric's name or file.
  args:
    description: Further arguments, one a line, such as --profile=developer.
  record:
    description: A file to write the result to as JSON.
  sarif:
    description: A file to write the findings to as SARIF. vet writes either this or the record.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Sweepmark
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/sweepmark"
        "$RUNNER_TEMP/sweepmark/bin/pip" install --quiet \
          --constraint "$GITHUB_ACTION_PATH/requirements.txt" "${GITHUB_ACTION_PATH}[packages]"
    - name: Run Sweepmark
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        TARGET: ${{ inputs.target }}
        PRODUCTION: ${{ inputs.as }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        RUBRIC: ${{ inputs.rubric }}
        ARGS: ${{ inputs.args }}
        RECORD: ${{ inputs.record }}
        SARIF: ${{ inputs.sarif }}
      run: |
        sweepmark=$RUNNER_TEMP/sweepmark/bin/sweepmark
        store=--store=$(mktemp -d "$RUNNER_TEMP/store.XXXXXX")
        targets=() args=() status=0
        while read -r line; do [ -z "$line" ] || targets+=("$line"); done <<<"$TARGET"
        while read -r line; do
          case $line in --store=*) store=$line ;; ?*) args+=("$line") ;; esac
        done <<<"$ARGS"
        mkdir -p -- "$(dirname -- "$RECORD")" "$(dirname -- "$SARIF")"
        # The log quotes the target, whose text must not run as a workflow command.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT

        if [ "$COMMAND" = scan ]; then
          "$sweepmark" scan "$store" --markdown "${args[@]}" ${PRODUCTION:+"--as=$PRODUCTION"} \
            ${BASELINE:+"--baseline=$BASELINE"} ${FAIL_UNDER:+"--fail-under=$FAIL_UNDER"} ${RUBRIC:+"--rubric=$RUBRIC"} \
            -- "${targets[@]}" | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
          [ "$status" -le 1 ] || exit "$status"
          show() { "$sweepmark" show "$store" "$1" ${RUBRIC:+"--rubric=$RUBRIC"} -- "${targets[@]}"; }
          [ -z "$RECORD" ] || show --json >"$RECORD"
          [ -z "$SARIF" ] || show --sarif >"$SARIF"
          exit "$status"
        elif [ "$COMMAND" != vet ] || [ -n "$PRODUCTION$BASELINE$FAIL_UNDER$RUBRIC${RECORD:+$SARIF}" ]; then
          echo "Give command: scan, or command: vet with only target, args, and one of record and sarif." >&2
          exit 2
        elif [ -n "$RECORD$SARIF" ]; then
          "$sweepmark" vet "$store" ${RECORD:+--json} ${SARIF:+--sarif} "${args[@]}" -- "${targets[@]}" \
            >"$RUNNER_TEMP/vetted.json" || status=$?
          # A refusal or a crash prints no result, and an empty file would fail the step that uploads it.
          [ ! -s "$RUNNER_TEMP/vetted.json" ] || cp -- "$RUNNER_TEMP/vetted.json" "$RECORD$SARIF"
          exit "$status"
        else
          "$sweepmark" vet "$store" "${args[@]}" -- "${targets[@]}"
        fi
