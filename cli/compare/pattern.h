/* Finds figures in text whose spacing, line ends and quoting cannot be relied on. */
#pragma once

#include "text.h"

bool is_digit(char c);
bool is_letter(char c);

/* Skips a word, a number or one other character, and the white space after it. A record may start
 * wherever this stops, even with no space before it: time prints straight after a command's output.
 */
struct span skip_token(struct span text);

/* If `text` starts with `pattern`, moves past that, and stores its numbers. In a pattern,
 *   ' '  is any spacing or none: white space, line ends, '|' and '>',
 *   '%'  is a whole number,
 *   '#'  is a number that may have a decimal point or comma,
 * and anything else is itself, in either case. */
bool match(struct span *text, const char *pattern, double *numbers);

/* Whether a line ends before the next thing that is not spacing. */
bool at_line_end(struct span text);
