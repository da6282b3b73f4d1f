program = executable(
  'fuzz-scan',
  fuzz_dir / 'scan.c',
  scan_engine_sources,
  dependencies: [fuzz_target_dep, scan_libraries],
  build_by_default: false,
)
test('fuzz-scan', program, args: [fuzz_dir / 'scan', '600'], suite: 'unit')
