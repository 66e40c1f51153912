server_sources += files(
  'accepting.c',
  'coverage.c',
  'evidence.c',
  'explanations.c',
  'gaps.c',
  'gate.c',
  'judging.c',
  'overview.c',
  'preview.c',
  'review.c',
  'scopes.c',
  'trend.c',
)
