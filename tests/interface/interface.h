/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the plugin does now, in the words of the two text files. elements.txt has their rules. */
#pragma once

#include "tests/check/support.h"

typedef struct {
  const gchar *place, *text;
} Line;

/* Each ends with a line without text. */
extern const Line elements_lines[], pixels_lines[];

/* All that elements.txt could say. Facts about a type that several properties have are repeated. */
GPtrArray *current_facts (void);

/* The right side of a line of pixels.txt, from its left side. */
gchar *describe_output (const gchar *input_and_description);
