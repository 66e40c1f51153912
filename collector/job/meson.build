job_deps = [measure, job_root, dependency('libarchive')]
job = declare_dependency(
  dependencies: job_deps,
  link_with: static_library(
    'job',
    files('bundle.c', 'job.c', 'resource_usage.c', 'watchdog.c', 'worker_pipe.c', 'workspace.c'),
    dependencies: job_deps,
  ),
)
