program = executable(
  'test-devices',
  'test_devices.c',
  meson.project_source_root() / 'initramfs-hook/guard/devices.c',
  dependencies: unit_test_dep,
  build_by_default: false,
)
test('devices', program, suite: 'unit')
