# Add to .gitlab-ci.yml, and set the variables FETCHLINE_URL and, masked, FETCHLINE_TOKEN (scope:
# submit). Clear "Protect variable" on both. Change the project, and the lines that build and profile.
#
# The job has no `rules`, so it joins the pipelines that you have, and starts no other kind. If your
# jobs ask for merge request pipelines in their own `rules`, give this one the same.
instruction-cache:
  # The workers' distribution, so that the build needs no newer C library than theirs.
  image: buildpack-deps:bookworm
  variables:
    FETCHLINE_PROJECT: my-project
    GIT_DEPTH: "0" # for the merge base's ancestors
  script:
    - |
      if [ -z "$FETCHLINE_URL" ] || [ -z "$FETCHLINE_TOKEN" ]; then
        if [ "$CI_MERGE_REQUEST_SOURCE_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
          echo "Skipped, because a merge request from a fork is given no FETCHLINE_TOKEN."
          exit 0
        fi
        echo "Set FETCHLINE_URL and FETCHLINE_TOKEN under Settings > CI/CD > Variables, and clear"
        echo "'Protect variable', or only protected branches get them. A fork needs its own."
        exit 1
      fi
    - curl --fail --silent --show-error --retry 5 --output fetchline.sh "$FETCHLINE_URL/fetchline"
    - make bench
    # For a suite of Google Benchmark, Go or Criterion, add --harness auto after run.
    - sh fetchline.sh run -- ./bench
    - sh fetchline.sh gate --junit fetchline.xml --markdown fetchline.md
  artifacts:
    when: always
    expose_as: Fetchline report
    paths: [fetchline.md]
    reports:
      junit: fetchline.xml
