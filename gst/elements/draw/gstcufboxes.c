/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/draw/gstcufboxes.h"

#include <math.h>

#include "gst/meta/gstcufdetails.h"

#define BLACK 0xff000000U
#define WHITE 0xffffffffU

enum {
  HASHED_BYTES = 256,
  HASH_SEED = 27944, /* sets the colours of person, face, the vehicles, dog and cat far apart */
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
gst_cuf_add_outline (GArray *marks, CufRect box, guint32 color, gint line_width)
{
  const gint line = line_width, between = box.height - 2 * line;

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
  } pieces[2 + sizeof ((GstCufTag *) NULL)->numbers];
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
set_line (const GstCufTag *tag, const GstCufWords *words)
{
  const gint space = cuf_div_up (words->size, 4);
  Line line = { .width = space };

  for (gsize i = 0; i < G_N_ELEMENTS (tag->words); i++) {
    const CufBitmap *word = gst_cuf_words_name (words, tag->words[i]);

    if (word)
      append (&line, words, word);
    line.width += word ? space : 0;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (tag->numbers); i++) {
    for (const gchar *character = tag->numbers[i]; *character; character++)
      append (&line, words, gst_cuf_words_character (words, *character));
    line.width += tag->numbers[i][0] ? space : 0;
  }
  return line;
}

/* printf() takes longer than all the rest of a tag, so the usual scores do without it. */
static void
set_score (GstCufTag *tag, gdouble score)
{
  gchar *text = tag->numbers[1];

  if (score > 0 && score <= 1) {
    const glong hundredths = lrint (100 * score);

    g_strlcpy (text, "0.00", sizeof tag->numbers[1]);
    text[0] = (gchar) ('0' + hundredths / 100);
    text[2] = (gchar) ('0' + hundredths / 10 % 10);
    text[3] = (gchar) ('0' + hundredths % 10);
  } else if (isfinite (score)) {
    g_ascii_formatd (text, sizeof tag->numbers[1], fabs (score) < 1000 ? "%.2f" : "%.1e", score);
  }
}

void
gst_cuf_list_region_tags (GArray *tags, const GstCufRegion *region, guint32 color)
{
  GstCufTag tag = { region->box, 0, color, { g_quark_to_string (region->label) } };
  const GstStructure *details = gst_cuf_details_of_region (region);
  GstCufAttribute attribute;
  GstCufTrackInfo track;

  if (gst_cuf_region_get_track (region, &track))
    g_snprintf (tag.numbers[0], sizeof tag.numbers[0], "%" G_GUINT64_FORMAT, track.id);
  set_score (&tag, region->score);
  g_array_append_val (tags, tag);
  for (gint i = 0; gst_cuf_details_get_attribute (details, i, &attribute); i++) {
    tag = (GstCufTag){ region->box, i + 1, tag.color, { attribute.text } };
    set_score (&tag, attribute.score);
    g_array_append_val (tags, tag);
  }
}

/* The tag stands on the box, or hangs into it where there is no room above. It is opaque, so that
 * the text is readable on any picture. It is placed in the upright frame, and then turned back. */
void
gst_cuf_add_tag (GArray *marks, const GstCufTag *tag, const GstCufWords *words, gint frame_width,
    gint frame_height)
{
  const Line line = set_line (tag, words);

  if (line.count == 0)
    return;

  const CufTurn back = cuf_turn_inverse (words->turn);
  const CufRect box = cuf_turn_rect (words->turn, tag->box, frame_width, frame_height);
  const gint across = back.transpose ? frame_height : frame_width,
             down = back.transpose ? frame_width : frame_height,
             height = gst_cuf_font_height (words->font);
  const gint x = MAX (MIN (box.x, across - line.width), 0),
             y = (box.y >= height ? box.y - height : MAX (MIN (box.y, down - height), 0)) +
      tag->row * height;
  const guint32 paper = tag->color | BLACK, ink = ink_for (paper);

  add_fill (
      marks, cuf_turn_rect (back, (CufRect){ x, y, line.width, height }, across, down), paper);
  for (gint i = 0; i < line.count; i++) {
    const CufRect place = { x + line.pieces[i].x, y, line.pieces[i].width, height };
    const CufMark mark = { cuf_turn_rect (back, place, across, down), CUF_MARK_MASK, ink,
      .bitmap = *line.pieces[i].mask };

    g_array_append_val (marks, mark);
  }
}
