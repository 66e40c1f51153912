suite = declare_dependency(
  dependencies: run,
  link_with: static_library(
    'suite',
    files(
      'case_list.c',
      'criterion.c',
      'criterion_loop.c',
      'driver.c',
      'go.c',
      'go_filter.c',
      'go_runtime.c',
      'go_timer.c',
      'google_benchmark.c',
      'harness.c',
      'hooks.c',
      'marked.c',
      'report.c',
    ),
    dependencies: run,
  ),
)
