measure = declare_dependency(
  dependencies: suite,
  link_with: static_library(
    'measure',
    'measure.c',
    c_args: '-DVALGRIND_VERSION="@0@"'.format(valgrind.version()),
    dependencies: suite,
  ),
)
