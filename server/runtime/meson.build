server_sources += files(
  'child.c',
  'metrics.c',
  'reply_memory.c',
  'settings.c',
  'shutdown.c',
  'spool.c',
)
