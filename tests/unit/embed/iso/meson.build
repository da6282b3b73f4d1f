iso_menu_tested = [iso_menu_sources, files('../../../../cli/embed/range.c', 'memory_volume.c')]
iso_test_includes = include_directories('.')

test(
  'iso-menu',
  executable(
    'test-iso-menu',
    'menu.c',
    iso_menu_tested,
    dependencies: unit_test_dep,
    build_by_default: false,
  ),
  suite: 'unit',
)

test(
  'fuzz-iso_menu',
  executable(
    'fuzz-iso_menu',
    '../../../fuzz/iso_menu.c',
    iso_menu_tested,
    include_directories: iso_test_includes,
    dependencies: fuzz_target_dep,
    build_by_default: false,
  ),
  args: [meson.project_source_root() / 'tests/fuzz/iso_menu', '500'],
  suite: 'unit',
  timeout: 300,
)
