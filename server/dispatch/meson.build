server_sources += files(
  'attempt.c',
  'expiry.c',
  'session.c',
  'transfer.c',
  'worker_pool.c',
)
