job_root_deps = [codemap, dependency('libarchive')]
job_root = declare_dependency(
  dependencies: job_root_deps,
  link_with: static_library(
    'root',
    files(
      'layer.c',
      'linkage.c',
      'manifest.c',
      'oci.c',
      'root.c',
      'runtime.c',
      'runtime_plan.c',
      'search_path.c',
      'stand_ins.c',
      'tree.c',
      'unpacked.c',
    ),
    dependencies: job_root_deps,
  ),
)

# It has no libc, so it is never built with sanitizers or coverage.
shared_module(
  'seal',
  'seal.c',
  name_prefix: '',
  c_args: '-fno-stack-protector',
  link_args: '-nostdlib',
  override_options: ['b_sanitize=none', 'b_coverage=false'],
  install: true,
  install_dir: helper_dir,
)
