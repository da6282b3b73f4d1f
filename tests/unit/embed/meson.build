subdir('iso')
