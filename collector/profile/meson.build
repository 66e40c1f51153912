profile = declare_dependency(
  dependencies: codemap,
  link_with: static_library(
    'profile',
    files(
      'builder.c',
      'code_map.c',
      'contexts.c',
      'evictions.c',
      'functions.c',
      'pair_paths.c',
      'profile.c',
      'top_n.c',
    ),
    dependencies: codemap,
  ),
)
