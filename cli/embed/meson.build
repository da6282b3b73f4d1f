subdir('iso')

carry = find_program('carry.sh')
carried_sources = []
foreach name : ['init_guard', 'efi_guard', 'efi_driver', 'bios_guard']
  if is_variable(name)
    carried_sources += custom_target(
      input: get_variable(name),
      output: 'carried_@0@.c'.format(name),
      command: [carry, name, '@INPUT@', '@OUTPUT@'],
    )
  endif
endforeach

# What the engines share. Tests compile these again.
embed_sources = [
  carried_sources,
  files(
    'compress.c',
    'initrd_guard.c',
    'initrd_inspect.c',
    'output.c',
    'range.c',
    'report.c',
    'sign.c',
    'slot.c',
    'workspace.c',
  ),
]

isacheck_embed = executable(
  'isacheck-embed',
  'guard_file.c',
  'initrd_file.c',
  'main.c',
  'request.c',
  embed_sources,
  iso_sources,
  dependencies: [initrd_dep, jansson, smartcols, iso_dependencies],
  install: true,
  install_dir: programs_dir,
)
