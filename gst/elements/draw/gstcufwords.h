/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The texts that have been rendered, as the operation's masks.
 *
 * A name is rendered when it is first seen. A score changes on every frame, so it is put together
 * from single characters. Once the masks fill their room, they are all dropped and those still in
 * use come back. */
#pragma once

#include "common/turn.h"
#include "gst/elements/draw/gstcuffont.h"
#include "kernels/draw/draw.h"

enum {
  GST_CUF_WORDS_MIB = 16, /* their room */
};

/* All that a score can be written with. */
#define GST_CUF_SCORE_CHARACTERS "0123456789.-+e"

/* One line of text at a box: words, and then numbers. Any of them may be missing. */
typedef struct {
  CufRect box;
  gint row;      /* The first stands on the box, and the others follow below. */
  guint32 color; /* of its paper */
  const gchar *words[2];
  gchar numbers[2][sizeof "18446744073709551615"];
} GstCufTag;

/* Starts zeroed. */
typedef struct {
  gint size;
  CufTurn turn;     /* makes the frame upright; the masks lie the way that it does */
  GstCufFont *font; /* NULL if there is none, for this cause: */
  CufError no_font;
  CufError no_glyph; /* for the first name that no font covers, if any */

  CufBitmap characters[sizeof GST_CUF_SCORE_CHARACTERS - 1];
  GHashTable *names; /* by their texts */
  gsize cost;        /* of all names */
  guint frame;
  gboolean is_full;
} GstCufWords;

void gst_cuf_words_clear (GstCufWords *self);

/* Makes the masks for a frame's GstCufTags, at a size in pixels. Afterwards `font` may be NULL,
 * and `is_full` says that some names have no mask. */
gboolean gst_cuf_words_prepare (
    GstCufWords *self, CufOp *op, gint size, CufTurn turn, const GArray *tags, CufError *error);

/* NULL for a name that has no mask. */
const CufBitmap *gst_cuf_words_name (const GstCufWords *self, const gchar *text);
const CufBitmap *gst_cuf_words_character (const GstCufWords *self, gchar character);
