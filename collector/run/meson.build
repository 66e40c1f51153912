run_deps = [common, model, codemap, profile, layout, dependency('libseccomp')]
run = declare_dependency(
  dependencies: run_deps,
  link_with: static_library(
    'run',
    files(
      'client.c',
      'deadlock.c',
      'decoder.c',
      'failure.c',
      'follow.c',
      'instruction.c',
      'launch.c',
      'link.c',
      'stop.c',
      'load.c',
      'rest.c',
      'server.c',
      'sleepers.c',
      'umpire.c',
      'warnings.c',
    ),
    c_args: '-DHELPER_DIR="@0@"'.format(helper_dir),
    dependencies: run_deps,
  ),
)
