system_suite_sources = files(
  'calls.c',
  'channels.c',
  'files.c',
  'installation.c',
  'load.c',
  'memory.c',
  'probes.c',
  'processes.c',
  'rounds.c',
  'scratch.c',
  'system.c',
  'timing.c',
  'worker.c',
)

# In system/ beside isacheck-bench, whether installed or in the build tree.
foreach name : ['empty', 'forker']
  executable(name, name + '.c', install: true, install_dir: programs_dir / 'system')
endforeach
