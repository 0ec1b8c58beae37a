/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/draw/gstcufboxes.h"

#include <math.h>

#define BLACK 0xff000000U
#define WHITE 0xffffffffU

enum {
  HASHED_BYTES = 256,
  HASH_SEED = 27944,    /* sets the colours of person, face, the vehicles, dog and cat far apart */
  MAX_SCORE_LENGTH = 8, /* as in -1000.00 and -3.4e+38 */
};

/* FNV-1a, since a name must have its colour in every run and with every GLib. */
static guint32
hash_of_name (GQuark label)
{
  const gchar *name = label ? g_quark_to_string (label) : "";
  guint32 hash = HASH_SEED;

  for (gint i = 0; i < HASHED_BYTES && name[i]; i++)
    hash = (hash ^ (guchar) name[i]) * 16777619U;
  return hash;
}

/* Any hue, and one of three shades that stand out from most pictures. */
static guint32
color_of_name (GQuark label)
{
  static const struct {
    gint least, most;
  } shades[] = { { 0, 255 }, { 96, 255 }, { 0, 192 } };
  const guint32 hash = hash_of_name (label), shade = hash / 360 % G_N_ELEMENTS (shades);
  const gint least = shades[shade].least, most = shades[shade].most;
  guint32 color = 0xff;

  for (guint peak = 0; peak < 360; peak += 120) {
    const gint distance = 180 - ABS ((gint) ((hash % 360 + 360 - peak) % 360) - 180);

    color = color << 8 | (least + (most - least) * CLAMP (120 - distance, 0, 60) / 60);
  }
  return color;
}

guint32
gst_cuf_color_for (GQuark label, guint32 color)
{
  return color ? color : color_of_name (label);
}

/* By the light that the paper gives off, for which squares are near enough. */
static guint32
ink_for (guint32 paper)
{
  const guint red = paper >> 16 & 0xff, green = paper >> 8 & 0xff, blue = paper & 0xff;

  return 0.2126 * red * red + 0.7152 * green * green + 0.0722 * blue * blue > 128 * 128 ? BLACK
                                                                                        : WHITE;
}

static void
add_fill (GArray *marks, CufRect rect, guint32 color)
{
  if (rect.width > 0 && rect.height > 0)
    g_array_append_vals (marks, &(CufMark){ rect, CUF_MARK_FILL, color }, 1);
}

/* The sides do not overlap, which would show in a translucent colour. */
void
gst_cuf_add_outline (GArray *marks, const GstCufRegion *region, guint32 color, gint line_width)
{
  const CufRect box = region->box;
  const gint line = line_width, between = box.height - 2 * line;

  color = gst_cuf_color_for (region->label, color);
  if (2 * line >= MIN (box.width, box.height)) {
    add_fill (marks, box, color);
    return;
  }
  add_fill (marks, (CufRect){ box.x, box.y, box.width, line }, color);
  add_fill (marks, (CufRect){ box.x, box.y + box.height - line, box.width, line }, color);
  add_fill (marks, (CufRect){ box.x, box.y + line, line, between }, color);
  add_fill (marks, (CufRect){ box.x + box.width - line, box.y + line, line, between }, color);
}

/* A tag's masks, counted from its left edge. */
typedef struct {
  struct {
    const CufBitmap *mask;
    gint x, width;
  } pieces[1 + MAX_SCORE_LENGTH];
  gint count, width;
} Line;

static void
append (Line *line, const GstCufWords *words, const CufBitmap *mask)
{
  const gint width = words->turn.transpose ? mask->height : mask->width;

  line->pieces[line->count].mask = mask;
  line->pieces[line->count].width = width;
  line->pieces[line->count++].x = line->width;
  line->width += width;
}

static Line
set_line (const GstCufRegion *region, const GstCufWords *words)
{
  const CufBitmap *name = gst_cuf_words_name (words, region->label);
  const gint space = cuf_div_up (words->size, 4);
  Line line = { .width = space };

  if (name) {
    append (&line, words, name);
    line.width += space;
  }
  if (isfinite (region->score)) {
    gchar score[MAX_SCORE_LENGTH + 1];

    g_ascii_formatd (
        score, sizeof score, fabsf (region->score) < 1000 ? "%.2f" : "%.1e", region->score);
    for (const gchar *character = score; *character; character++)
      append (&line, words, gst_cuf_words_character (words, *character));
    line.width += space;
  }
  return line;
}

/* The tag stands on the box, or hangs into it where there is no room above. It is opaque, so that
 * the text is readable on any picture. It is placed in the upright frame, and then turned back. */
void
gst_cuf_add_tag (GArray *marks, const GstCufRegion *region, guint32 color, const GstCufWords *words,
    gint frame_width, gint frame_height)
{
  const Line line = set_line (region, words);

  if (line.count == 0)
    return;

  const CufTurn back = cuf_turn_inverse (words->turn);
  const CufRect box = cuf_turn_rect (words->turn, region->box, frame_width, frame_height);
  const gint across = back.transpose ? frame_height : frame_width,
             down = back.transpose ? frame_width : frame_height,
             height = gst_cuf_font_height (words->font);
  const gint x = MAX (MIN (box.x, across - line.width), 0),
             y = box.y >= height ? box.y - height : MAX (MIN (box.y, down - height), 0);
  const guint32 paper = gst_cuf_color_for (region->label, color) | BLACK, ink = ink_for (paper);

  add_fill (
      marks, cuf_turn_rect (back, (CufRect){ x, y, line.width, height }, across, down), paper);
  for (gint i = 0; i < line.count; i++) {
    const CufRect place = { x + line.pieces[i].x, y, line.pieces[i].width, height };
    const CufMark mark = { cuf_turn_rect (back, place, across, down), CUF_MARK_MASK, ink,
      .bitmap = *line.pieces[i].mask };

    g_array_append_val (marks, mark);
  }
}
