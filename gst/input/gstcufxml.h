/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* XML, as OpenCV writes it. */
#pragma once

#include "gst/input/gstcuftree.h"

/* The outermost element, or NULL. Elements and attributes become keys, except that elements named
 * `_` make a list. So does text with several numbers. */
const GstCufNode *gst_cuf_xml_parse (GstCufTree *tree, const gchar *text, CufError *error);
