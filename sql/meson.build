# In order. Once a file is released it never changes: add another.
# At a release, pin the new ones in tests/server/test_upgrade.py.
migrations = files(
  '0001_jobs.sql',
  '0002_gate.sql',
  '0003_sessions.sql',
  '0004_measurements.sql',
  '0005_judgements.sql',
  '0006_default_rule.sql',
  '0007_ci_builds.sql',
  '0008_legs.sql',
  '0009_suites.sql',
  '0010_load.sql',
  '0011_instruction_sets.sql',
  '0012_roots.sql',
  '0013_repository.sql',
  '0014_rule_reach.sql',
  '0015_caveats.sql',
  '0016_pieces.sql',
  '0017_retention.sql',
  '0018_deltas.sql',
)

embed = files('embed')
migrations_source = custom_target(
  input: migrations,
  output: 'migrations.c',
  command: [embed, 'server/store/schema.h', 'schema_migrations', '@INPUT@'],
  capture: true,
)
