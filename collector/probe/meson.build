valgrind = dependency('valgrind', version: '>=3.19', include_type: 'system')
archives = valgrind.get_variable('libdir') / 'valgrind'
core_archive = archives / 'libcoregrind-amd64-linux.a'
vex_archive = archives / 'libvex-amd64-linux.a'

# The probe relies on Valgrind's internals, which any release may change. These are the releases of
# Debian 12 and Debian 13.
tested_valgrinds = ['3.19.0', '3.24.0']
if valgrind.version() not in tested_valgrinds
  untested = 'Fetchline has not been tested with Valgrind @0@, only with @1@.'.format(
    valgrind.version(),
    ' and '.join(tested_valgrinds),
  )
  if not get_option('untested_valgrind')
    error(
      untested,
      'The probe relies on the internals of Valgrind, so its counts could be wrong.',
      'To build anyway, give meson -Duntested_valgrind=true, or the quick start',
      '--untested-valgrind.',
    )
  endif
  warning(untested)
endif

# The preload library belongs with the core that the probe links, so a copy is installed beside it.
# Distributions keep it under libexec, under lib, or with the archives.
fs = import('fs')
preload_name = 'vgpreload_core-amd64-linux.so'
preload_folders = [
  valgrind.get_variable('prefix') / 'libexec/valgrind',
  valgrind.get_variable('prefix') / 'lib/valgrind',
  archives,
]
preloads = []
foreach folder : preload_folders
  if fs.is_file(folder / preload_name)
    preloads += folder / preload_name
  endif
endforeach
if preloads.length() == 0
  error('Valgrind has no', preload_name, 'in any of', ', '.join(preload_folders))
endif
fs.copyfile(preloads[0], install: true, install_dir: helper_dir, install_mode: 'rw-r--r--')

# Valgrind's functions that the probe replaces. See valgrind/core.h.
wrapped = [
  'LibVEX_Chain',
  'LibVEX_Translate',
  'LibVEX_UnChain',
  'vgModuleLocal_do_syscall_for_client_WRK',
  'vgModuleLocal_get_linux_syscall_entry',
  'vgPlain_acquire_BigLock',
  'vgPlain_add_to_transtab',
  'vgPlain_am_get_advisory',
  'vgPlain_am_get_advisory_client_simple',
  'vgPlain_am_mmap_anon_float_valgrind',
  'vgPlain_client_syscall',
  'vgPlain_di_notify_mmap',
  'vgPlain_disp_run_translations',
  'vgPlain_do_atfork_child',
  'vgPlain_gdbserver_report_signal',
  'vgPlain_getenv',
  'vgPlain_load_ELF',
  'vgPlain_mkstemp',
  'vgPlain_sigaction',
  'vgPlain_sigframe_create',
  'vgPlain_sigframe_destroy',
  'vgPlain_unlink',
  'vgPlain_vg_yield',
]
wrap_arguments = []
foreach name : wrapped
  wrap_arguments += '-Wl,--wrap=' + name
endforeach

make_opcodes = executable(
  'make-opcodes',
  'translator/make_opcodes.c',
  include_directories: root,
  dependencies: zydis,
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)
opcodes = custom_target(output: 'opcodes.c', command: make_opcodes, capture: true)

unpin = executable(
  'unpin',
  files('valgrind/unpin.c'),
  dependencies: [glib, dependency('libelf')],
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)
unpinned_core = custom_target(
  input: core_archive,
  output: 'libcoregrind.a',
  command: [unpin, '@INPUT@', '@OUTPUT@'],
)

# It has no libc, so it is never built with sanitizers or coverage. It lies at 64 GiB, where
# Valgrind's memory starts, but for one low page: see translator/switch.h. Its C code reaches that
# page through the global offset table, which is why it has -fPIC and --no-relax.
probe = executable(
  'probe',
  files(
    'kernel/break.c',
    'kernel/calls.c',
    'kernel/differences.c',
    'kernel/mappings.c',
    'kernel/stack.c',
    'kernel/static_data.c',
    'kernel/vfork.c',
    'link/block_ids.c',
    'link/channel.c',
    'link/real_clock.c',
    'link/stops.c',
    'link/threads.c',
    'machine/clock.c',
    'machine/cpuid.c',
    'machine/hardware.c',
    'machine/memory_map.c',
    'machine/random.c',
    'machine/registers.c',
    'machine/startup.c',
    'process.c',
    'schedule/blocking.c',
    'schedule/choice.c',
    'schedule/closing.c',
    'schedule/futex.c',
    'schedule/hold.c',
    'schedule/idle.c',
    'schedule/locks.c',
    'schedule/look.c',
    'schedule/members.c',
    'schedule/outside.c',
    'schedule/polls.c',
    'schedule/schedule.c',
    'schedule/signals.c',
    'schedule/sleeps.c',
    'schedule/timers.c',
    'schedule/transfer.c',
    'schedule/turn.c',
    'schedule/wait.c',
    'server.c',
    'signal_frame.c',
    'signal_mask.c',
    'signal_stack.c',
    'tool.c',
    'translator/copy.c',
    'translator/emit.c',
    'translator/emulate.c',
    'translator/exits.c',
    'translator/plan.c',
    'translator/rewritable.c',
    'translator/slice.c',
    'translator/switch.S',
    'translator/translation.c',
    'translator/x86.c',
    'valgrind/overrides.c',
    'valgrind/preload.c',
    'valgrind/syscall.c',
  ),
  opcodes,
  include_directories: root,
  dependencies: valgrind.partial_dependency(compile_args: true),
  c_args: [
    '-DVGA_amd64=1',
    '-DVGO_linux=1',
    '-DVGP_amd64_linux=1',
    '-DVGPV_amd64_linux_vanilla=1',
    '-fPIC',
    '-fno-builtin',
    '-fno-stack-protector',
    '-fno-strict-aliasing',
    '-Wno-missing-prototypes',
  ],
  link_args: wrap_arguments + [
    '-static',
    '-no-pie',
    '-nodefaultlibs',
    '-nostartfiles',
    '-Wl,-u,_start',
    '-Wl,--strip-debug',
    '-Wl,--no-relax',
    '-Wl,-Ttext-segment=0x1000000000',
    '-Wl,--section-start=.low=0x100400',
    unpinned_core.full_path(),
    vex_archive,
    archives / 'libgcc-sup-amd64-linux.a',
    '-lgcc',
  ],
  link_depends: [unpinned_core, vex_archive],
  override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false'],
  pie: false,
  install: true,
  install_dir: helper_dir,
)

custom_target(
  'check-wrapped',
  input: [probe, core_archive, vex_archive],
  output: 'wrapped.txt',
  command: [find_program('valgrind/check-wrapped'), find_program('nm'), '@INPUT@', wrapped],
  capture: true,
  build_by_default: true,
)
