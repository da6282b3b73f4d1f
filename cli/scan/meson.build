# Tests compile the engine again, under the sanitizers.
scan_engine_sources = initrd_sources + files(
  'calls.c',
  'declared.c',
  'dispatch.c',
  'examine.c',
  'extension.c',
  'finding.c',
  'image.c',
  'instruction.c',
  'layers.c',
  'linkage.c',
  'parallel.c',
  'reach.c',
  'regions.c',
  'sweep.c',
  'unpack.c',
)
scan_libraries = initrd_libraries + [
  jansson,
  dependency('libelf', include_type: 'system'),
  dependency('threads'),
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h'),
]

# The build runs it to check the guards, so all of it is compiled for the baseline.
isacheck_scan = executable(
  'isacheck-scan',
  'main.c',
  'print_json.c',
  'print_text.c',
  'summary.c',
  'tree.c',
  scan_engine_sources,
  cli_common_sources,
  lib_sources,
  c_args: baseline_args,
  include_directories: [lib_includes, cli_includes],
  dependencies: [scan_libraries, libcpuid],
  install: true,
  install_dir: programs_dir,
)

# Give these to custom_target() as `kwargs`, with a program as input: the build then fails if that
# holds any instruction above baseline x86-64.
baseline_check = {
  'command': [find_program('check-baseline.sh'), isacheck_scan, '@INPUT@', '@OUTPUT@'],
  'output': '@BASENAME@.is-baseline',
  'build_by_default': true,
}
