/* Fields of CSV files (RFC 4180) that a spreadsheet opens safely. */
#ifndef TL_TRACES_CSV_H
#define TL_TRACES_CSV_H

#include <stdio.h>

/* Quotes the text if need be. Text that would be taken for a formula gets an apostrophe first. */
void tl_csv_write_text(FILE *stream, const char *text);

#endif
