program = executable(
  'fuzz-initrd',
  fuzz_dir / 'initrd.c',
  initrd_sources,
  dependencies: [fuzz_target_dep, initrd_libraries],
  build_by_default: false,
)
test('fuzz-initrd', program, args: [fuzz_dir / 'initrd', '150'], suite: 'unit')

subdir('iso')
