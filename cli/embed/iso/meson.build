# The readers of loaders' configurations, which tests compile again.
iso_menu_sources = files(
  'grub_flow.c',
  'grub_kernels.c',
  'grub_state.c',
  'grub_words.c',
  'menu.c',
  'menu_bls.c',
  'menu_grub.c',
  'menu_syslinux.c',
  'pool.c',
  'volume.c',
)

iso_sources = iso_menu_sources + files(
  'checksums.c',
  'coverage.c',
  'fat.c',
  'image.c',
  'initrds.c',
  'iso.c',
  'place.c',
  'program.c',
  'recipe.c',
  'survey.c',
  'table.c',
  'tool.c',
  'verify.c',
  'writer.c',
)
iso_dependencies = [dependency('zlib', include_type: 'system')]
