valgrind = dependency('valgrind', version: '>=3.19', include_type: 'system')
archives = valgrind.get_variable('libdir') / 'valgrind'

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
executable(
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
    archives / 'libcoregrind-amd64-linux.a',
    archives / 'libvex-amd64-linux.a',
    archives / 'libgcc-sup-amd64-linux.a',
    '-lgcc',
  ],
  override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false'],
  pie: false,
  install: true,
  install_dir: helper_dir,
)
