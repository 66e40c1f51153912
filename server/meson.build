postgres_bin = run_command('pg_config', '--bindir', check: true).stdout().strip()
server_args = ['-DPOSTGRES_BIN="@0@"'.format(postgres_bin)]
server_deps = [
  common,
  dependency('libmicrohttpd'),
  dependency('libpq', include_type: 'system'),
  dependency('libsodium'),
  dependency('libzstd'),
  dependency('threads'),
]

# These touch neither the network nor the database, so the fuzzers can link them alone.
field_sources = files('api/job_fields.c', 'api/lists.c', 'api/parse.c')
server_fields = declare_dependency(sources: field_sources, dependencies: server_deps)

server_sources = field_sources + files(
  'api/admin.c',
  'api/events.c',
  'api/jobs.c',
  'api/service.c',
  'api/sniff.c',
  'api/submit.c',
  'child.c',
  'dispatch/attempt.c',
  'dispatch/crew.c',
  'dispatch/session.c',
  'http/access.c',
  'http/clients.c',
  'http/daemon.c',
  'http/form.c',
  'http/gzip.c',
  'http/problem.c',
  'http/reply.c',
  'http/request.c',
  'http/route.c',
  'http/unsent.c',
  'http/waiter.c',
  'janitor.c',
  'main.c',
  'metrics.c',
  'phase.c',
  'routes.c',
  'settings.c',
  'store/changes.c',
  'store/cluster.c',
  'store/db.c',
  'store/jobs.c',
  'store/packed.c',
  'store/profiles.c',
  'store/projects.c',
  'store/queue.c',
  'store/restore.c',
  'store/schema.c',
  'store/spool.c',
  'store/tokens.c',
  'store/uploads.c',
  'store/watchdog.c',
  'store/workers.c',
)
subdir('judge')
subdir('layout')
subdir('dashboard')

executable(
  'fetchline-server',
  server_sources,
  migrations_source,
  c_args: server_args,
  dependencies: server_deps,
  install: true,
)
install_man('fetchline-server.1')
