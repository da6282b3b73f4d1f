init_linked = executable(
  'isacheck-init.elf',
  'console.c',
  'devices.c',
  'init.c',
  'refuse.c',
  cli_common_sources,
  include_directories: cli_includes,
  kwargs: static_program,
)
init_guard = custom_target(
  input: init_linked,
  output: 'isacheck-init',
  command: [find_program('objcopy'), '--strip-all', '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: guards_dir,
  install_mode: 'rwxr-xr-x',
)
