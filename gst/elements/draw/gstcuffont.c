/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/draw/gstcuffont.h"

#include <pango/pangoft2.h>

enum {
  MAX_CHARACTERS = 64,
  MAX_BYTES = 4 * (MAX_CHARACTERS + 1),
  MAX_WIDTH = 32, /* times the size */
};

struct GstCufFont {
  PangoLayout *layout; /* holds the context, and that its own map of fonts */
  gint ascent, height, max_width;
  PangoRectangle extents; /* of the text */
};

static PangoLayout *
new_layout (gint size)
{
  PangoFontMap *map = pango_ft2_font_map_new ();
  PangoContext *context = pango_font_map_create_context (map);
  PangoFontDescription *description = pango_font_description_from_string ("Sans");

  pango_font_description_set_absolute_size (description, size * PANGO_SCALE);
  pango_context_set_font_description (context, description);

  PangoLayout *layout = pango_layout_new (context);
  pango_layout_set_width (layout, MAX_WIDTH * size * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_font_description_free (description);
  g_object_unref (context);
  g_object_unref (map);
  return layout;
}

GstCufFont *
gst_cuf_font_new (gint size, CufError *error)
{
  PangoLayout *layout = new_layout (size);
  PangoContext *context = pango_layout_get_context (layout);
  PangoFont *font = pango_context_load_font (context, pango_context_get_font_description (context));

  if (!font) {
    g_object_unref (layout);
    cuf_error_set (error, CUF_ERROR_INVALID, "no font is installed");
    return NULL;
  }

  PangoFontMetrics *metrics = pango_font_get_metrics (font, NULL);
  const gint ascent = PANGO_PIXELS_CEIL (pango_font_metrics_get_ascent (metrics)),
             descent = PANGO_PIXELS_CEIL (pango_font_metrics_get_descent (metrics));
  GstCufFont *self = g_new (GstCufFont, 1);

  *self =
      (GstCufFont){ layout, ascent, CLAMP (ascent + descent, size, 2 * size), MAX_WIDTH * size };
  pango_font_metrics_unref (metrics);
  g_object_unref (font);
  return self;
}

void
gst_cuf_font_free (GstCufFont *self)
{
  g_object_unref (self->layout);
  g_free (self);
}

gint
gst_cuf_font_height (const GstCufFont *self)
{
  return self->height;
}

static gboolean
breaks_line (gunichar character)
{
  const GUnicodeType type = g_unichar_type (character);

  return type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
      type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

/* One short line of valid UTF-8. */
static gchar *
printable (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, (gssize) strnlen (text, MAX_BYTES));
  GString *line = g_string_new (NULL);
  const gchar *at = valid;

  for (gint count = 0; *at && count < MAX_CHARACTERS; count++, at = g_utf8_next_char (at)) {
    const gunichar character = g_utf8_get_char (at);

    g_string_append_unichar (line, breaks_line (character) ? ' ' : character);
  }
  return g_string_free (g_string_append (line, *at ? "\u2026" : ""), FALSE);
}

/* Pango's glyph for a character that no font has is the character with a flag. */
static gunichar
find_unknown_character (PangoLayout *layout)
{
  for (const GSList *run = pango_layout_get_line_readonly (layout, 0)->runs; run; run = run->next) {
    const PangoGlyphString *string = ((const PangoGlyphItem *) run->data)->glyphs;

    for (gint i = 0; i < string->num_glyphs; i++) {
      if (string->glyphs[i].glyph & PANGO_GLYPH_UNKNOWN_FLAG)
        return string->glyphs[i].glyph & ~PANGO_GLYPH_UNKNOWN_FLAG;
    }
  }
  return 0;
}

static void
name_missing_script (gunichar character, const gchar *line, CufError *error)
{
  g_autoptr (GEnumClass) scripts = g_type_class_ref (G_TYPE_UNICODE_SCRIPT);
  const GUnicodeScript script = g_unichar_get_script (character);
  const GEnumValue *value = g_enum_get_value (scripts, script);
  const gboolean has_name =
      value && script > G_UNICODE_SCRIPT_INHERITED && script != G_UNICODE_SCRIPT_UNKNOWN;
  const gchar *name = has_name ? value->value_nick : "symbol";

  cuf_error_set (error, CUF_ERROR_INVALID,
      "no installed font has the %c%s character U+%04X of \"%s\"; install one, such as Noto",
      has_name ? g_ascii_toupper (*name) : *name, name + 1, character, line);
}

gint
gst_cuf_font_set_text (GstCufFont *self, const gchar *text, CufError *no_glyph)
{
  g_autofree gchar *line = printable (text);

  pango_layout_set_text (self->layout, line, -1);

  const gunichar unknown = find_unknown_character (self->layout);
  if (unknown)
    name_missing_script (unknown, line, no_glyph);
  pango_layout_get_pixel_extents (self->layout, NULL, &self->extents);
  self->extents.width = CLAMP (self->extents.width, 1, self->max_width);
  return self->extents.width;
}

/* Text may come from other fonts of other heights, so it is placed by its baseline. */
void
gst_cuf_font_render (GstCufFont *self, guint8 *mask)
{
  FT_Bitmap bitmap = { .rows = self->height,
    .width = self->extents.width,
    .pitch = self->extents.width,
    .buffer = mask,
    .num_grays = 256,
    .pixel_mode = FT_PIXEL_MODE_GRAY };

  memset (mask, 0, (gsize) bitmap.rows * bitmap.width);
  pango_ft2_render_layout (&bitmap, self->layout, -self->extents.x,
      self->ascent - PANGO_PIXELS (pango_layout_get_baseline (self->layout)));
}
