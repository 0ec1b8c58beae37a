/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the values of a block's keys, by their roles. */
#pragma once

#include "gst/input/calibration/gstcufsearch.h"

#define ROLE(name) GST_CUF_ROLE_##name
#define FIND(keys, name) gst_cuf_keys_find (keys, ROLE (name))

#define FOR_EACH_ENTRY(entry, keys) \
  for (const GstCufEntry *(entry) = (const GstCufEntry *) (keys)->entries->data; \
       (entry) && (entry) < (const GstCufEntry *) (keys)->entries->data + (keys)->entries->len; \
       (entry)++)

/* The next block that may speak for a camera, or NULL. */
static inline const GstCufKeys *
gst_cuf_keys_further_out (const GstCufKeys *keys)
{
  return keys->stem ? keys->stem : keys->outer;
}

gboolean gst_cuf_entry_read (const GstCufEntry *entry, GstCufTable *table, CufError *error);

/* The value of a role, which all its keys of the same standing must agree on. */
gboolean gst_cuf_keys_read (
    const GstCufKeys *keys, GstCufRole role, GstCufTable *table, CufError *error);
gboolean gst_cuf_keys_read_number (
    const GstCufKeys *keys, GstCufRole role, gdouble *value, CufError *error);

/* Whether a value is 0, false or empty. */
gboolean gst_cuf_node_is_nothing (const GstCufNode *node);
