check_reader_sources = files(
  'dump.c',
  'from/flag_list.c',
  'from/flags.c',
  'from/from.c',
  'from/register_line.c',
  'from/registers.c',
)
check_sources = check_reader_sources + files(
  'check.c',
  'fleet.c',
  'options.c',
  'print_fleet.c',
  'print_json.c',
  'print_labels.c',
  'print_report.c',
)
