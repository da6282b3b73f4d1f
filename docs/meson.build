scdoc = find_program('scdoc', required: false)
if not scdoc.found()
  warning('scdoc is missing, so there will be no manual pages')
  subdir_done()
endif

foreach page, section : {'isacheck.1': 'man1', 'isacheck.conf.5': 'man5'}
  custom_target(
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / section,
  )
endforeach
