/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/draw/gstcufwords.h"

#include "gst/meta/gstcufregions.h"

enum {
  ROOM = GST_CUF_WORDS_MIB << 20,
  /* So that the number of names is bounded too, above what a frame can have. */
  LEAST_COST = ROOM / (2 * GST_CUF_MAX_REGIONS),
};

typedef struct {
  CufBitmap mask;
  guint frame; /* the last that had it */
} Name;

void
gst_cuf_words_clear (GstCufWords *self)
{
  g_clear_pointer (&self->font, gst_cuf_font_free);
  g_clear_pointer (&self->names, g_hash_table_unref);
  *self = (GstCufWords){ 0 };
}

static gsize
cost_of (CufBitmap mask)
{
  return MAX ((gsize) mask.width * mask.height, LEAST_COST);
}

static CufBitmap
lay_out (GstCufWords *self, const gchar *text)
{
  const guint16 length = (guint16) gst_cuf_font_set_text (self->font, text, &self->no_glyph),
                height = (guint16) gst_cuf_font_height (self->font);

  return self->turn.transpose ? (CufBitmap){ .width = height, .height = length }
                              : (CufBitmap){ .width = length, .height = height };
}

/* The text that was laid out last. */
static gboolean
render (GstCufWords *self, CufOp *op, CufBitmap *mask, CufError *error)
{
  const CufTurnedOrder order =
      cuf_turned_order (cuf_turn_inverse (self->turn), mask->width, mask->height);
  guint8 *pixels = cuf_draw_add_bitmap (op, CUF_MARK_MASK, mask, error);

  if (!pixels)
    return FALSE;

  g_autofree guint8 *upright = g_malloc_n (order.width, order.height);
  gst_cuf_font_render (self->font, upright);
  for (gint y = 0; y < order.height; y++) {
    for (gint x = 0; x < order.width; x++)
      pixels[order.origin + x * order.step_x + y * order.step_y] = upright[y * order.width + x];
  }
  return TRUE;
}

static gboolean
start_afresh (GstCufWords *self, CufOp *op, CufError *error)
{
  cuf_draw_drop_bitmaps (op, CUF_MARK_MASK, 0);
  g_hash_table_remove_all (self->names);
  self->cost = 0;
  for (guint i = 0; i < G_N_ELEMENTS (self->characters); i++) {
    self->characters[i] = lay_out (self, (const gchar[]){ GST_CUF_SCORE_CHARACTERS[i], 0 });
    if (!render (self, op, &self->characters[i], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_name (GstCufWords *self, CufOp *op, const gchar *text, CufError *error)
{
  Name name = { lay_out (self, text) };

  self->is_full = self->cost + cost_of (name.mask) > ROOM;
  if (self->is_full)
    return TRUE;
  if (!render (self, op, &name.mask, error))
    return FALSE;
  self->cost += cost_of (name.mask);
  g_hash_table_insert (self->names, g_strdup (text), g_memdup2 (&name, sizeof name));
  return TRUE;
}

/* Adds those that are new, while there is room. `used` is the cost of all that the frame has. */
static gboolean
add_names (GstCufWords *self, CufOp *op, const GArray *tags, gsize *used, CufError *error)
{
  self->frame++;
  self->is_full = FALSE;
  *used = 0;
  for (guint i = 0; i < 2 * tags->len; i++) {
    const gchar *text = g_array_index (tags, GstCufTag, i / 2).words[i % 2];
    Name *name = text ? g_hash_table_lookup (self->names, text) : NULL;

    if (text && !name && !self->is_full) {
      if (!add_name (self, op, text, error))
        return FALSE;
      name = g_hash_table_lookup (self->names, text);
    }
    if (name && name->frame != self->frame) {
      name->frame = self->frame;
      *used += cost_of (name->mask);
    }
  }
  return TRUE;
}

static gboolean
set_style (GstCufWords *self, CufOp *op, gint size, CufTurn turn, CufError *error)
{
  gst_cuf_words_clear (self);
  self->size = size;
  self->turn = turn;
  self->font = gst_cuf_font_new (size, &self->no_font);
  self->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return !self->font || start_afresh (self, op, error);
}

gboolean
gst_cuf_words_prepare (
    GstCufWords *self, CufOp *op, gint size, CufTurn turn, const GArray *tags, CufError *error)
{
  const gboolean has_style = size == self->size && memcmp (&turn, &self->turn, sizeof turn) == 0;
  gsize used = 0;
  gboolean made = (has_style || set_style (self, op, size, turn, error)) &&
      (!self->font || add_names (self, op, tags, &used, error));

  /* Frames that need nearly all the room by themselves would have to start afresh every time. */
  if (made && self->is_full && used < ROOM / 4 * 3)
    made = start_afresh (self, op, error) && add_names (self, op, tags, &used, error);
  if (!made)
    gst_cuf_words_clear (self);
  return made;
}

const CufBitmap *
gst_cuf_words_name (const GstCufWords *self, const gchar *text)
{
  const Name *name = text ? g_hash_table_lookup (self->names, text) : NULL;

  return name ? &name->mask : NULL;
}

const CufBitmap *
gst_cuf_words_character (const GstCufWords *self, gchar character)
{
  static const gchar characters[] = GST_CUF_SCORE_CHARACTERS;

  return &self->characters[strchr (characters, character) - characters];
}
