# These touch neither the network nor the database, so the fuzzers can link them alone.
field_sources = files('job_fields.c', 'lists.c')
server_fields = declare_dependency(sources: field_sources, dependencies: server_pure)

server_sources += field_sources + files(
  'acceptances.c',
  'access.c',
  'admin.c',
  'assembly.c',
  'body.c',
  'commits.c',
  'cookie.c',
  'dashboard.c',
  'events.c',
  'functions.c',
  'gate.c',
  'jobs.c',
  'layout.c',
  'piece_list.c',
  'query.c',
  'renames.c',
  'routes.c',
  'rule_reader.c',
  'rules.c',
  'served_files.c',
  'service.c',
  'sign_in.c',
  'sniff.c',
  'submit.c',
  'trends.c',
  'waiter.c',
)
server_sources += custom_target(
  input: ['../../deploy/client/fetchline', '../openapi.json'],
  output: 'served_files_data.c',
  command: [embed, 'server/api/served_files.h', 'served_files', '@INPUT@'],
  capture: true,
)
