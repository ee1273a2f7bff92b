name: trueup
description: Check an LLM judge and its rubric, and report in the job's summary, as JUnit and on the pull request.

inputs:
  args:
    description: What follows `trueup`. Quotes group words, and nothing is expanded.
    default: certificate verify
  working-directory:
    description: Where to run it.
    default: .
  junit:
    description: A file to write JUnit XML to, from the working directory.
    default: ""
  comment:
    description: "`true` keeps the report in one comment on the pull request. It needs `pull-requests: write`."
    default: "false"
  token:
    description: The token that comments. The step that runs trueup does not get it.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 passed, 1 failed, 2 bad input, 3 unmeasured, 4 cut short.
    value: ${{ steps.check.outputs.exit-code }}
  markdown:
    description: The path of the report as Markdown.
    value: ${{ steps.check.outputs.markdown }}

# Inputs reach the scripts through the environment alone, where they cannot become shell code.
runs:
  using: composite
  steps:
    - name: Install trueup
      shell: bash
      run: |
        # The job's own packages stay as they are, and a python: judge can still import them.
        python3 -m venv --system-site-packages "$RUNNER_TEMP/trueup"
        "$RUNNER_TEMP/trueup/bin/python" -m pip install --quiet --no-warn-conflicts \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - name: Run trueup
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_JUNIT: ${{ inputs.junit }}
      run: '"$RUNNER_TEMP/trueup/bin/python" "$GITHUB_ACTION_PATH/action/check.py"'

    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request && steps.check.outputs.markdown }}
      shell: bash
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.check.outputs.markdown }}
        SUBJECT: ${{ github.workflow }} ${{ github.job }} ${{ inputs.working-directory }} ${{ inputs.args }}
      run: '"$RUNNER_TEMP/trueup/bin/python" "$GITHUB_ACTION_PATH/action/comment.py"'
