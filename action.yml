name: digline
description: Gates a change against the approved baseline, uploads the run, and keeps one pull-request comment up to date.
branding:
  icon: trending-down
  color: orange

inputs:
  args:
    description: A `gate` or `compare` command line, split on white space.
    default: gate --all
  working-directory:
    description: Where digline runs.
    default: .
  name:
    description: Names the artifact and the comment. Give each use of the action its own.
    default: digline
  upload:
    description: Whether to upload the runs, which hold any recorded answers.
    default: "true"
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  token:
    description: Writes the comment. The suite's code is not given it.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 fine, 1 worse, 2 could not judge, 64 refused, 70 a bug in digline.
    value: ${{ steps.gate.outputs.exit-code }}
  markdown:
    description: The path of the verdict as Markdown.
    value: ${{ steps.gate.outputs.markdown }}
  junit:
    description: The path of the verdict as JUnit XML.
    value: ${{ steps.gate.outputs.junit }}

runs:
  using: composite
  steps:
    - id: gate
      name: Gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"
      env:
        DIGLINE_ARGS: ${{ inputs.args }}
        DIGLINE_NAME: ${{ inputs.name }}
        DIGLINE_UPLOAD: ${{ inputs.upload }}
        DIGLINE_BASE: ${{ github.event.pull_request.base.sha }}
        DIGLINE_HEAD: ${{ github.event.pull_request.head.sha }}

    - name: Upload the runs
      if: always() && steps.gate.outputs.runs != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.gate.outputs.runs }}
        if-no-files-found: ignore
        overwrite: true

    - name: Comment
      if: always() && inputs.comment == 'true' && github.event.pull_request.number != ''
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/comment.mjs"
      env:
        DIGLINE_TOKEN: ${{ inputs.token }}
        DIGLINE_NAME: ${{ inputs.name }}
        DIGLINE_MARKDOWN: ${{ steps.gate.outputs.markdown }}
        DIGLINE_BASE_MISSING: ${{ steps.gate.outputs.base-missing }}
        DIGLINE_PULL: ${{ github.event.pull_request.number }}
        DIGLINE_HEAD: ${{ github.event.pull_request.head.sha }}
