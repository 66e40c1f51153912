measure = declare_dependency(
  dependencies: run,
  link_with: static_library(
    'measure',
    'measure.c',
    c_args: '-DVALGRIND_VERSION="@0@"'.format(valgrind.version()),
    dependencies: run,
  ),
)
