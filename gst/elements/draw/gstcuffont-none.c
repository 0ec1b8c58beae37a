/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For a build without Pango. There is never a font, so only the first of these is called. */
#include "gst/elements/draw/gstcuffont.h"

GstCufFont *
gst_cuf_font_new (gint size, CufError *error)
{
  cuf_error_set (error, CUF_ERROR_INVALID, "the plugin was built without Pango");
  return NULL;
}

void
gst_cuf_font_free (GstCufFont *font)
{
  g_assert_not_reached ();
}

gint
gst_cuf_font_height (const GstCufFont *font)
{
  g_assert_not_reached ();
}

gint
gst_cuf_font_set_text (GstCufFont *font, const gchar *text, CufError *no_glyph)
{
  g_assert_not_reached ();
}

void
gst_cuf_font_render (GstCufFont *font, guint8 *mask)
{
  g_assert_not_reached ();
}
