iso_sources = files('iso.c')
iso_dependencies = []
