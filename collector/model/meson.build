model_sources = files(
  'analysis.c',
  'cases.c',
  'image.c',
  'markers.c',
  'base/flat_map.c',
  'base/memory.c',
  'base/self_stats.c',
  'code/block.c',
  'code/block_table.c',
  'code/context_tree.c',
  'code/units.c',
  'counts/attribution.c',
  'counts/case_counts.c',
  'counts/footprint.c',
  'counts/heaviest_pairs.c',
  'counts/interval.c',
  'counts/pair_filter.c',
  'counts/sample.c',
  'counts/series.c',
  'counts/totals.c',
  'path_cache/path_build.c',
  'path_cache/path_cache.c',
  'path_cache/path_run.c',
  'path_cache/plan.c',
  'plain/batch.c',
  'plain/batch_queue.c',
  'plain/cache.c',
  'plain/call_stack.c',
  'plain/capacity_model.c',
  'plain/code_cache.c',
  'plain/reuse_stack.c',
  'plain/simulator.c',
  'plain/thread.c',
)

# Left to itself, GCC packs pairs of scalar stores into vectors, which costs more than it saves.
model_args = ['-fno-tree-slp-vectorize']
if get_option('self_stats')
  model_args += ['-DFETCHLINE_SELF_STATS', '-DFETCHLINE_PRINT_SELF_STATS']
endif

model = declare_dependency(
  dependencies: common,
  link_with: static_library('model', model_sources, c_args: model_args, dependencies: common),
)

# The same code, with the counters of base/self_stats.h. Only tests use it.
model_with_self_stats = declare_dependency(
  compile_args: '-DFETCHLINE_SELF_STATS',
  dependencies: common,
  link_with: static_library(
    'model_with_self_stats',
    model_sources,
    c_args: '-DFETCHLINE_SELF_STATS',
    dependencies: common,
    build_by_default: false,
  ),
)
