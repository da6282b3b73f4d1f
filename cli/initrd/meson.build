initrd_sources = files('bootconfig.c', 'decoder.c', 'stream.c', 'walk.c')
initrd_libraries = [libarchive, cc.find_library('bz2', has_headers: 'bzlib.h')]
foreach name : ['liblz4', 'liblzma', 'libzstd', 'zlib']
  initrd_libraries += dependency(name, include_type: 'system')
endforeach

# Tests compile initrd_sources again, under the sanitizers, with initrd_libraries.
initrd_dep = declare_dependency(
  link_with: static_library(
    'initrd',
    initrd_sources,
    dependencies: [cli_common_dep, initrd_libraries],
  ),
  dependencies: [cli_common_dep, initrd_libraries],
)
