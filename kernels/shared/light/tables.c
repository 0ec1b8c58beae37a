/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/light/tables.h"

#include <math.h>
#include <stdlib.h>

enum {
  /* Making tables takes a millisecond, so cameras that take turns each keep theirs. */
  KEPT_ENTRIES = 64
};

typedef struct Entry Entry;
struct Entry {
  CufLightChange change;
  CufLightFactors factors;
  CufTable table;
  bool is_released;
  Entry *next;
};

typedef struct {
  CufOp op;
  Entry *entries;
} Store;

static void
fill_even (CufPiece *pieces, CufCurve curve)
{
  const double step = 1.0 / CUF_EVEN_PIECES;

  for (int i = 0; i <= CUF_EVEN_PIECES; i++) {
    const double left = fmax ((i - 0.5) * step, 0), right = fmin ((i + 0.5) * step, 1);

    pieces[i] = (CufPiece){ (float) cuf_curve_to_light (curve, i * step),
      (float) ((cuf_curve_to_light (curve, right) - cuf_curve_to_light (curve, left)) /
          (right - left)) };
  }
}

static double
piece_start (int piece)
{
  const int in_octave = 1 << CUF_OCTAVE_PIECE_BITS, octave = piece / in_octave;

  return piece > 0 ? ldexp (1 + (double) (piece % in_octave) / in_octave, octave - CUF_OCTAVES) : 0;
}

static void
fill_by_octave (
    CufPiece *pieces, double (*function) (CufLightChange, double), CufLightChange change)
{
  for (int i = 0; i <= CUF_OCTAVE_PIECES; i++) {
    const double left = piece_start (i), right = piece_start (i + 1),
                 value = function (change, left),
                 slope = (function (change, right) - value) / (right - left);

    pieces[i] = (CufPiece){ (float) (value - slope * left), (float) slope };
  }
}

static double
from_light (CufLightChange change, double light)
{
  return cuf_curve_from_light (change.to.curve, light);
}

static void
fill_tables (CufLightTables *tables, CufLightChange change)
{
  CufLightFactors *factors = &tables->factors;
  const CufMatrix matrix = cuf_light_matrix (change);
  double shares[3];

  cuf_light_luminances (change, shares);
  for (int i = 0; i < 3; i++) {
    factors->luminances[i] = (float) shares[i];
    for (int j = 0; j < 3; j++)
      factors->primaries[i][j] = (float) matrix.m[i][j];
  }
  factors->leaves_scene = cuf_light_leaves_scene (change);
  factors->maps_tones = cuf_light_maps_tones (change);
  factors->enters_scene = cuf_light_enters_scene (change);

  fill_even (tables->to_light, change.from.curve);
  fill_by_octave (tables->from_light, from_light, change);
  if (factors->maps_tones)
    fill_by_octave (tables->tone_gains, cuf_light_tone_gain, change);
  if (factors->leaves_scene || factors->enters_scene)
    fill_by_octave (tables->scene_gains, cuf_light_scene_gain, change);
}

static bool
no_memory (CufError *error)
{
  return cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of host memory for the colours' tables");
}

static bool
fill_entry (Store *self, Entry *entry, CufLightChange change, CufError *error)
{
  CufLightTables *tables = calloc (1, sizeof *tables);

  if (!tables)
    return no_memory (error);
  fill_tables (tables, change);

  const bool written =
      cuf_table_write (&entry->table, &self->op.stream, tables, sizeof *tables, error);
  entry->change = written ? change : (CufLightChange){ 0 };
  entry->factors = tables->factors;
  free (tables);
  return written;
}

static Entry *
find_entry (Store *self, CufLightChange change, CufError *error)
{
  Entry *entry = NULL;
  int count = 0;

  for (Entry *other = self->entries; other; other = other->next, count++) {
    if (memcmp (&other->change, &change, sizeof change) == 0)
      return other;
    entry = other->is_released ? other : entry;
  }
  if (!entry || count < KEPT_ENTRIES) {
    entry = calloc (1, sizeof *entry);
    if (!entry) {
      no_memory (error);
      return NULL;
    }
    entry->next = self->entries;
    self->entries = entry;
  }
  return fill_entry (self, entry, change, error) ? entry : NULL;
}

static void
clear (CufOp *op)
{
  for (Entry *entry = ((Store *) op)->entries, *next; entry; entry = next) {
    next = entry->next;
    cuf_table_clear (&entry->table, &op->stream);
    free (entry);
  }
}

static const CufOpClass store_class = {
  .name = "light_tables", .size = sizeof (Store), .clear = clear
};

bool
cuf_light_tables_release (CufOp *op, CufError *error)
{
  const Store *self = (Store *) cuf_op_extra (op, &store_class, error);

  for (Entry *entry = self ? self->entries : NULL; entry; entry = entry->next)
    entry->is_released = true;
  return self != NULL;
}

const CufLightTables *
cuf_light_tables_get (CufOp *op, CufLightChange change, CufLightFactors *factors, CufError *error)
{
  Store *self = (Store *) cuf_op_extra (op, &store_class, error);
  Entry *entry = self ? find_entry (self, change, error) : NULL;

  if (!entry)
    return NULL;
  entry->is_released = false;
  if (factors)
    *factors = entry->factors;
  return (const CufLightTables *) entry->table.buffer.data;
}
