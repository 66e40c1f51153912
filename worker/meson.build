worker_deps = [common, dependency('libseccomp')]
worker = declare_dependency(
  dependencies: worker_deps,
  link_with: static_library(
    'worker',
    files(
      'cache.c',
      'cgroup.c',
      'check.c',
      'host.c',
      'intake.c',
      'job.c',
      'output.c',
      'policy.c',
      'repeat.c',
      'run.c',
      'sandbox.c',
      'serve.c',
      'session.c',
      'spool.c',
    ),
    dependencies: worker_deps,
  ),
)

executable('fetchline-worker', 'main.c', dependencies: worker, install: true)
install_man('fetchline-worker.1')
