/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a line of text into a mask. Only this uses Pango, and a build without that has a stand-in.
 *
 * A font shares nothing with another, so each may be used on a thread of its own. */
#pragma once

#include "gst/gstcuf.h"

typedef struct GstCufFont GstCufFont;

/* `size` is in pixels. NULL, with the cause, if no text can be drawn. */
GstCufFont *gst_cuf_font_new (gint size, CufError *error);
void gst_cuf_font_free (GstCufFont *font);

/* Of every mask. */
gint gst_cuf_font_height (const GstCufFont *font);

/* Takes any bytes as plain text, and returns the width of its mask. A long text is cut short.
 * `no_glyph` names any script that no installed font has. */
gint gst_cuf_font_set_text (GstCufFont *font, const gchar *text, CufError *no_glyph);

/* Fills that mask, whose rows have no padding. */
void gst_cuf_font_render (GstCufFont *font, guint8 *mask);
