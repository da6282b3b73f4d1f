cli_common_sources = files(
  'file.c',
  'folder.c',
  'formatted.c',
  'host.c',
  'slot.c',
  'status.c',
  'terminal.c',
  'utf8.c',
)
cli_includes = include_directories('..')

# For the programs under libexec.
cli_common_dep = declare_dependency(
  link_with: static_library('cli-common', cli_common_sources, dependencies: lib_internal_dep),
  include_directories: cli_includes,
  dependencies: lib_internal_dep,
)
jansson = dependency('jansson', include_type: 'system')
smartcols = dependency('smartcols', include_type: 'system')
libarchive = dependency('libarchive', include_type: 'system')
