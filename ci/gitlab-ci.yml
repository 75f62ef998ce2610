# Gates a driver on four GPU runners. Copy it into your repository and `include:` it in .gitlab-ci.yml.
# The runners need `gauntlet` on their PATH, and the repository a folder `expectations`.

gauntlet-shard:
  stage: test
  tags: [gpu] # The tag of the runners that have the card.
  parallel: 4
  timeout: 60 minutes
  script:
    # Install the build under test here.
    - >-
      gauntlet run --require hardware --expectations builtin --expectations expectations
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --output "shards/$CI_NODE_INDEX"
  # Exit status 4 means incomplete. A regression is never retried.
  retry:
    max: 1
    when: runner_system_failure
    exit_codes: 4
  # These are for the merge to judge.
  allow_failure:
    exit_codes: [1, 3]
  artifacts:
    when: always
    expire_in: 1 week
    paths: [shards/]

# Only the merge sees a missing shard.
gauntlet:
  stage: test
  tags: [gpu]
  needs: [gauntlet-shard]
  when: always
  script:
    - gauntlet merge shards/* --output merged
  artifacts:
    when: always
    expose_as: gauntlet report
    paths: [merged/]
    reports:
      junit: merged/junit.xml
