system_suite_sources = files('system.c')
