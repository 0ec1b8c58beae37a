/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

void
cuf_error_set_at (CufError *error, CufPlace place, CufErrorKind kind, const char *format, ...)
{
  if (!error || error->kind != CUF_ERROR_NONE)
    return;

  va_list arguments;
  va_start (arguments, format);
  error->kind = kind;
  error->place = place;
  vsnprintf (error->message, sizeof error->message, format, arguments);
  va_end (arguments);
}
