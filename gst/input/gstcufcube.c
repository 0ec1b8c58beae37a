/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufcube.h"

#include <math.h>

#include "gst/input/gstcufnumbers.h"

#define SPACES " \t"
#define MOST_VALUE 1e9 /* which keeps all arithmetic within float32 */

enum {
  MAX_FILE_BYTES = 128 << 20,
  ENTRY_FLOATS = 4
};

typedef struct {
  CufLut lut;
  GArray *entries; /* of both tables */
  gboolean has_domain, takes_video_range, gives_video_range;
  gdouble domain[2][3];
} Cube;

static void
cube_free (gpointer data)
{
  g_array_unref (((Cube *) data)->entries);
  g_free (data);
}

static gboolean
read_numbers (const gchar *text, gint wanted, gdouble *numbers, CufError *error)
{
  gint count = 0;

  for (gsize length; *(text += strspn (text, SPACES)) && *text != '#'; text += length, count++) {
    length = strcspn (text, SPACES "#");
    if (memchr (text, ',', length))
      return cuf_invalid (
          error, "it has a comma; write decimal points, with spaces between the numbers");
    if (count < wanted && !gst_cuf_number_parse (text, length, &numbers[count], error))
      return FALSE;
    if (count < wanted && fabs (numbers[count]) > MOST_VALUE)
      return cuf_invalid (error, "%g is beyond any colour", numbers[count]);
  }
  return count == wanted || cuf_invalid (error, "it has %d numbers where %d belong", count, wanted);
}

static gboolean
read_size (const gchar *text, CufLutTable *table, gint most, CufError *error)
{
  gdouble size;

  if (!read_numbers (text, 1, &size, error))
    return FALSE;
  if (table->size > 0 && table->size != size)
    return cuf_invalid (error, "the size was already given as %d", table->size);
  table->size = (gint) size;
  return (size >= 2 && size <= most && size == table->size) ||
      cuf_invalid (error, "the size is a whole number from 2 to %d, not %g", most, size);
}

static gboolean
read_range (const gchar *text, CufLutTable *table, CufError *error)
{
  gdouble range[2];

  if (!read_numbers (text, 2, range, error))
    return FALSE;
  for (gint c = 0; c < 3; c++) {
    table->least[c] = range[0];
    table->most[c] = range[1];
  }
  return TRUE;
}

static gboolean
read_keyword (Cube *self, const gchar *line, CufError *error)
{
  const gsize length = strcspn (line, SPACES "\"");
  const gchar *rest = line + length;
#define IS(keyword) (length == strlen (keyword) && g_ascii_strncasecmp (line, keyword, length) == 0)

  if (IS ("LUT_1D_SIZE"))
    return read_size (rest, &self->lut.shaper, CUF_MAX_SHAPER_SIZE, error);
  if (IS ("LUT_3D_SIZE"))
    return read_size (rest, &self->lut.cube, CUF_MAX_CUBE_SIZE, error);
  if (IS ("LUT_1D_INPUT_RANGE") || IS ("LUT_3D_INPUT_RANGE"))
    return read_range (
        rest, IS ("LUT_1D_INPUT_RANGE") ? &self->lut.shaper : &self->lut.cube, error);
  if (IS ("DOMAIN_MIN") || IS ("DOMAIN_MAX")) {
    self->has_domain = TRUE;
    return read_numbers (rest, 3, self->domain[IS ("DOMAIN_MAX")], error);
  }
  self->takes_video_range |= IS ("LUT_IN_VIDEO_RANGE");
  self->gives_video_range |= IS ("LUT_OUT_VIDEO_RANGE");
  if (IS ("TITLE") || IS ("LUT_IN_VIDEO_RANGE") || IS ("LUT_OUT_VIDEO_RANGE"))
    return TRUE;

  g_autofree gchar *word = g_utf8_make_valid (line, (gssize) MIN (length, 40));
  return cuf_invalid (
      error, "\"%s\" is no keyword of a .cube file, and a comment starts with #", word);
}

static guint
count_entries (const CufLut *lut)
{
  return lut->shaper.size + lut->cube.size * lut->cube.size * lut->cube.size;
}

static gboolean
read_line (Cube *self, const gchar *line, CufError *error)
{
  const CufLut largest = { { CUF_MAX_SHAPER_SIZE }, { CUF_MAX_CUBE_SIZE } };
  gdouble rgb[3];

  line += strspn (line, SPACES);
  if (*line == '\0' || *line == '#')
    return TRUE;
  if (!g_ascii_isdigit (*line) && !strchr ("+-.", *line))
    return read_keyword (self, line, error);
  if (!read_numbers (line, 3, rgb, error))
    return FALSE;
  g_array_append_vals (self->entries,
      (gfloat[ENTRY_FLOATS]){ (gfloat) rgb[0], (gfloat) rgb[1], (gfloat) rgb[2] }, 1);
  return self->entries->len <= count_entries (&largest) ||
      cuf_invalid (error, "no table has so many entries");
}

/* Resolve's video range runs from 64 to 940 of 1023. */
static gdouble
from_video_range (gdouble value)
{
  return (value * 1023 - 64) / 876;
}

static gboolean
finish (Cube *self, CufError *error)
{
  static gint serial;
  CufLut *lut = &self->lut;
  CufLutTable *first = lut->shaper.size ? &lut->shaper : &lut->cube;
  gfloat *entries = (gfloat *) self->entries->data;
  const guint count = self->entries->len, wanted = count_entries (lut);

  if (wanted == 0)
    return cuf_invalid (error, "the file ends without a LUT_3D_SIZE or LUT_1D_SIZE");
  if (count != wanted)
    return cuf_invalid (error, "the file ends after %u entries, but its size has %u%s", count,
        wanted, count < wanted ? "; it may be cut short" : "");
  for (gint c = 0; c < 3; c++) {
    first->least[c] = self->has_domain ? self->domain[0][c] : first->least[c];
    first->most[c] = self->has_domain ? self->domain[1][c] : first->most[c];
    if (MIN (lut->shaper.most[c] - lut->shaper.least[c], lut->cube.most[c] - lut->cube.least[c]) <
        1 / MOST_VALUE)
      return cuf_invalid (error, "the file's domain or input range is empty");
    first->least[c] =
        self->takes_video_range ? from_video_range (first->least[c]) : first->least[c];
    first->most[c] = self->takes_video_range ? from_video_range (first->most[c]) : first->most[c];
  }
  lut->shaper.entries = entries;
  lut->cube.entries = entries + ENTRY_FLOATS * lut->shaper.size;
  for (guint i = lut->cube.size ? ENTRY_FLOATS * lut->shaper.size : 0;
       self->gives_video_range && i < ENTRY_FLOATS * count; i++)
    entries[i] = (gfloat) from_video_range (entries[i]);
  lut->serial = (guint64) (guint) g_atomic_int_add (&serial, 1) + 1;
  return TRUE;
}

GBytes *
gst_cuf_cube_read (FILE *file, guint64 size, CufError *error)
{
  g_autofree gchar *text = gst_cuf_read_text (file, size, MAX_FILE_BYTES, error);
  CufError cause = { 0 };
  gboolean is_good = TRUE;
  guint number = 0;

  if (!text)
    return NULL;

  Cube *self = g_new (Cube, 1);
  *self = (Cube){ { { .most = { 1, 1, 1 } }, { .most = { 1, 1, 1 } } },
    g_array_new (FALSE, FALSE, ENTRY_FLOATS * sizeof (gfloat)), .domain = { { 0 }, { 1, 1, 1 } } };
  g_autoptr (GBytes) result =
      g_bytes_new_with_free_func (&self->lut, sizeof self->lut, cube_free, self);

  for (gchar *line = text, *next; is_good && *line; line = next, number++) {
    gchar *end = line + strcspn (line, "\r\n");

    next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    is_good = read_line (self, line, &cause);
  }
  if (is_good && finish (self, &cause))
    return g_steal_pointer (&result);
  (void) cuf_reword (error, cause, "line %u: %s", MAX (number, 1), cause.message);
  return NULL;
}
