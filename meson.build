project(
  'fetchline',
  'c',
  version: '0.1.0',
  license: ['MIT', 'GPL-2.0-or-later'],
  meson_version: '>=1.0',
  default_options: ['c_std=c17', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DFETCHLINE_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wvla',
  language: 'c',
)

# Sources include each other by their path from here: "common/util/error.h".
root = include_directories('.')
glib = dependency('glib-2.0', include_type: 'system')
jansson = dependency('jansson')
libm = cc.find_library('m')
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h')

# Programs find these folders relative to themselves, so the installed tree can be moved.
helper_dir = 'libexec/fetchline'
data_dir = 'share/fetchline'

subdir('common')
subdir('sql')
subdir('collector')
subdir('worker')
subdir('server')
subdir('web')
subdir('deploy')
if get_option('tests')
  subdir('tests/unit')
endif
if get_option('fuzz')
  subdir('tests/fuzz')
endif
