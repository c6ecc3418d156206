name: chartmend

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: chartmend-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-24.04 # It has helm, which pulls the charts.
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for origin/main
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Build chartmend
        env:
          SOURCE: ${{ vars.CHARTMEND_SOURCE }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/chartmend"
          go install -C "$RUNNER_TEMP/chartmend" .
      - name: Render both states
        run: |
          # Exit code 1 still gives a report.
          chartmend render --repo . --against origin/main -o markdown >"$RUNNER_TEMP/comment.md" || [ $? = 1 ]
          cat "$RUNNER_TEMP/comment.md" >>"$GITHUB_STEP_SUMMARY"
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/comment.md"
      - run: chartmend check --repo . --against origin/main -o github
