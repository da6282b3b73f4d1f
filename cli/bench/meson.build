subdir('system')

isacheck_bench = executable(
  'isacheck-bench',
  'main.c',
  'options.c',
  system_suite_sources,
  dependencies: results_dep,
  install: true,
  install_dir: programs_dir,
)
