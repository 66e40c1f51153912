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
  'LibVEX_Translate',
  'amd64g_dirtyhelper_RDRAND',
  'amd64g_dirtyhelper_RDSEED',
  'amd64g_dirtyhelper_RDTSC',
  'amd64g_dirtyhelper_RDTSCP',
  'cprop_BB',
  'do_deadcode_BB',
  'guest_amd64_state_requires_precise_mem_exns',
  'sanityCheckIRSB',
  'vgPlain_am_mmap_anon_float_valgrind',
  'vgPlain_client_syscall',
  'vgPlain_di_notify_mmap',
  'vgPlain_do_atfork_child',
  'vgPlain_gdbserver_report_signal',
  'vgPlain_getenv',
  'vgPlain_mkstemp',
  'vgPlain_synth_fault',
  'vgPlain_unlink',
]
wrap_arguments = []
foreach name : wrapped
  wrap_arguments += '-Wl,--wrap=' + name
endforeach

# It has no libc, so it is never built with sanitizers or coverage.
probe = executable(
  'probe',
  files(
    'link/block_ids.c',
    'link/channel.c',
    'link/stops.c',
    'machine/clock.c',
    'machine/hardware.c',
    'machine/random.c',
    'machine/startup.c',
    'process.c',
    'real_clock.c',
    'server.c',
    'tool.c',
    'translator/direct.c',
    'translator/emit.c',
    'translator/instrument.c',
    'translator/plan.c',
    'translator/prune.c',
    'translator/translator.c',
    'translator/x86.c',
    'valgrind/overrides.c',
    'valgrind/preload.c',
    'valgrind/syscall.c',
  ),
  include_directories: root,
  dependencies: valgrind.partial_dependency(compile_args: true),
  c_args: [
    '-DVGA_amd64=1',
    '-DVGO_linux=1',
    '-DVGP_amd64_linux=1',
    '-DVGPV_amd64_linux_vanilla=1',
    '-fno-builtin',
    '-fno-pie',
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
    '-Wl,-Ttext-segment=' + valgrind.get_variable('valt_load_address'),
    core_archive,
    vex_archive,
    archives / 'libgcc-sup-amd64-linux.a',
    '-lgcc',
  ],
  link_depends: [core_archive, vex_archive],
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
