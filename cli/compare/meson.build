compare_sources = files(
  'comparison.c',
  'cryptsetup.c',
  'input.c',
  'own_json.c',
  'pattern.c',
  'read.c',
  'seven_zip.c',
  'time.c',
  'words.c',
)

isacheck_compare = executable(
  'isacheck-compare',
  'main.c',
  compare_sources,
  dependencies: results_dep,
  install: true,
  install_dir: programs_dir,
)
