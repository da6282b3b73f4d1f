subdir('workloads')
subdir('system')

bench_sources = files(
  'children.c',
  'kernels/conclusion.c',
  'kernels/contest.c',
  'kernels/inputs.c',
  'kernels/kernels.c',
  'kernels/timings.c',
  'levels.c',
  'machine.c',
  'main.c',
  'options.c',
  'programs/binaries.c',
  'programs/commands.c',
  'programs/environment.c',
  'programs/programs.c',
  'programs/runs.c',
)

bench_build_h = configure_file(
  output: 'build.h',
  configuration: {
    'WORKLOAD_COMPILER': '"@0@ @1@"'.format(cc.get_id(), cc.version()),
    'WORKLOAD_FLAGS': '"@0@"'.format(' '.join(workload_flags)),
  },
)

# The shared code is compiled again: all that runs before the level is known must be baseline.
isacheck_bench = executable(
  'isacheck-bench',
  bench_sources,
  bench_build_h,
  system_suite_sources,
  workload_objects,
  results_sources,
  cli_common_sources,
  lib_sources,
  c_args: baseline_args,
  include_directories: [cli_includes, lib_includes],
  dependencies: [libcpuid, results_libraries, dependency('libelf', include_type: 'system')],
  override_options: ['b_lto=false', 'b_sanitize=none'],
  install: true,
  install_dir: programs_dir,
)
