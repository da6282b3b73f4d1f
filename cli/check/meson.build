check_sources = files('check.c')
