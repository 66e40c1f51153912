postgres_bin = run_command('pg_config', '--bindir', check: true).stdout().strip()
postgres_version = run_command('pg_config', '--version', check: true).stdout().split()[1]
server_args = [
  '-DPOSTGRES_BIN="@0@"'.format(postgres_bin),
  '-DPOSTGRES_MAJOR="@0@"'.format(postgres_version.split('.')[0]),
]
server_deps = [
  common,
  dependency('libcurl'),
  dependency('libmicrohttpd'),
  dependency('libpq', include_type: 'system'),
  dependency('libsodium'),
  dependency('libzstd'),
  dependency('threads'),
]

# These touch neither the network nor the database, so the C tests can link them alone.
pure_sources = []
subdir('core')
subdir('compare')
subdir('report')
server_pure = declare_dependency(
  dependencies: server_deps,
  link_with: static_library('server_pure', pure_sources, dependencies: server_deps),
)

server_sources = files('main.c')
subdir('runtime')
subdir('store')
subdir('gate')
subdir('http')
subdir('dispatch')
subdir('api')

executable(
  'fetchline-server',
  server_sources,
  migrations_source,
  c_args: server_args,
  dependencies: server_pure,
  install: true,
)
install_man('fetchline-server.1')
