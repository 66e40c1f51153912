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
  'counts/cost_array.c',
  'counts/footprint.c',
  'counts/heaviest_pairs.c',
  'counts/interval.c',
  'counts/pair_table.c',
  'counts/sample.c',
  'counts/series.c',
  'counts/totals.c',
  'path_cache/path_build.c',
  'path_cache/path_cache.c',
  'path_cache/path_run.c',
  'path_cache/plan.c',
  'plain/batch_queue.c',
  'plain/cache.c',
  'plain/call_stack.c',
  'plain/capacity_model.c',
  'plain/code_cache.c',
  'plain/reuse_stack.c',
  'plain/simulator.c',
  'plain/stages.c',
  'plain/thread.c',
)

# Left to itself, GCC packs pairs of scalar stores into vectors, which costs more than it saves.
model_args = ['-fno-tree-slp-vectorize']
if get_option('self_stats')
  model_args += ['-DFETCHLINE_SELF_STATS', '-DFETCHLINE_PRINT_SELF_STATS']
endif

# Tests read the counters of base/self_stats.h. Their own build has them in its one copy of the model.
always_counts = get_option('tests') and get_option('b_sanitize') != 'none'
counting_args = ['-DFETCHLINE_SELF_STATS']
if always_counts
  model_args += counting_args
endif

model_library = static_library('model', model_sources, c_args: model_args, dependencies: common)
model = declare_dependency(dependencies: common, link_with: model_library)

if not always_counts
  model_library = static_library(
    'model_with_self_stats',
    model_sources,
    c_args: counting_args,
    dependencies: common,
    build_by_default: false,
  )
endif
model_with_self_stats = declare_dependency(
  compile_args: counting_args,
  dependencies: common,
  link_with: model_library,
)
