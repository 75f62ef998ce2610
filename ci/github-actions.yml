# Gates a driver on four GPU runners. Copy it to .github/workflows/gauntlet.yml.
# The runners need `gauntlet` on their PATH, and the repository a folder `expectations`.
name: gauntlet

on:
  push:
    branches: [main]
  # A job runs the branch's code on your own machine, so pull requests from forks do not start one.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: [self-hosted, linux] # Add the label of the runners that have the card.
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # Install the build under test here.
      - name: Run one shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # Exit status 1 and 3 are for the merge to judge. A shard that did not complete can be run again.
        run: >-
          gauntlet run --require hardware --expectations builtin --expectations expectations
          --shard "$SHARD/$SHARDS" --output "shards/$SHARD" || [[ $? == [13] ]]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shards/${{ matrix.shard }}
          overwrite: true

  # The check to require: only the merge sees a missing shard.
  gate:
    needs: shard
    if: always()
    runs-on: [self-hosted, linux]
    timeout-minutes: 10
    steps:
      # This empties the workspace, which still holds the shards of the runner's last job.
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards
        run: gauntlet merge shards/* --output merged
      - name: Show the summary
        if: always() && hashFiles('merged/summary.md') != ''
        run: cat merged/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gauntlet
          path: merged
          overwrite: true
