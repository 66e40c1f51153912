cmocka = dependency('cmocka')

# NAME is built from test_NAME.c with these dependencies.
unit_tests = {
  'compare': [server_pure],
  'judge': [server_pure],
  'packet': [common],
  'layout': [layout],
  'model': [model_with_self_stats],
  'model_example': [
    model_with_self_stats,
    declare_dependency(
      compile_args: '-DANALYSER_DOC="@0@/docs/analyser.md"'.format(meson.project_source_root()),
    ),
  ],
  'model_random': [
    model_with_self_stats,
    declare_dependency(sources: files('model/machine.c', 'model/oracle.c')),
  ],
  'names': [codemap],
  'options': [common],
  'pair_table': [model_with_self_stats],
  'profile': [profile],
  'profile_read': [common],
  'stats': [common],
  'suite': [common],
  'text': [common],
  'worker': [worker],
}

# tests/test_unit.py builds and runs each. Other builds only need their commands, for clang-tidy.
foreach name, deps : unit_tests
  executable(
    'test_' + name,
    'test_' + name + '.c',
    dependencies: [cmocka, deps],
    build_by_default: false,
  )
endforeach
