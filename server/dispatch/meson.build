server_sources += files(
  'attempt.c',
  'expiry.c',
  'session.c',
  'transfer.c',
  'upkeep.c',
  'worker_pool.c',
)
