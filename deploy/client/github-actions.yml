# Save as .github/workflows/fetchline.yml, and set the variable FETCHLINE_URL and the secret
# FETCHLINE_TOKEN (scope: submit). Change the project, and the steps Build and Profile.
# If you use Dependabot, add the token to its secrets too, because it gets no others.
name: Fetchline

"on":
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

env:
  FETCHLINE_URL: ${{ vars.FETCHLINE_URL }}
  FETCHLINE_PROJECT: my-project

jobs:
  instruction-cache:
    # Pull requests from forks are given no secrets. They are judged in the merge queue, or on main.
    if: github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    # The workers' distribution, so that the build needs no newer C library than theirs.
    container: buildpack-deps:bookworm
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # for the merge base

      - name: Get the client
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          curl --fail --silent --show-error --retry 5 --output "$RUNNER_TEMP/fetchline" "$FETCHLINE_URL/fetchline"

      - name: Build
        run: make bench

      - name: Profile
        env:
          FETCHLINE_TOKEN: ${{ secrets.FETCHLINE_TOKEN }}
        # For a suite of Google Benchmark, Go or Criterion, add --harness auto after run.
        run: sh "$RUNNER_TEMP/fetchline" run -- ./bench

      - name: Gate
        env:
          FETCHLINE_TOKEN: ${{ secrets.FETCHLINE_TOKEN }}
        run: sh "$RUNNER_TEMP/fetchline" gate --markdown fetchline.md

      - name: Report
        if: ${{ !cancelled() && hashFiles('fetchline.md') != '' }}
        uses: actions/github-script@v7
        with:
          script: |
            const body = require('fs').readFileSync('fetchline.md', 'utf8');
            await core.summary.addRaw(body).write();
            if (!context.issue.number) return;
            const marker = body.trimEnd().split('\n').pop();
            const issue = { ...context.repo, issue_number: context.issue.number };
            const comments = await github.paginate(github.rest.issues.listComments, issue);
            const old = comments.find(comment => comment.user.type === 'Bot' && comment.body.includes(marker));
            if (old) await github.rest.issues.updateComment({ ...context.repo, comment_id: old.id, body });
            else await github.rest.issues.createComment({ ...issue, body });
