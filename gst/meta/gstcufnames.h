/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names of regions: those that a detector gives, and those that `labels` picks. Both are GBytes
 * from the functions below.
 *
 * Two names match whatever their case and spaces. One that lists synonyms between commas, as
 * ImageNet's do, also matches each of them. */
#pragma once

#include "gst/gstcuf.h"

/* A boxed type of their own, so that no other bytes are taken for names. */
GType gst_cuf_names_get_type (void);

/* GstCufParse functions. A class that the first two do not name is named by its number. */
GBytes *gst_cuf_parse_class_names (const gchar *text, CufError *error);
GBytes *gst_cuf_parse_class_names_file (const gchar *path, CufError *error);
GBytes *gst_cuf_parse_labels (const gchar *text, CufError *error);

/* An empty string is a class without a name, which like all later ones can occur only with
 * `numbers_the_rest`. */
GBytes *gst_cuf_names_new (const gchar *const *list, guint count, gboolean numbers_the_rest);
/* For a detector that gives this name and no other. */
GBytes *gst_cuf_names_new_single (const gchar *name);

/* The `labels` property, for a field that gst_cuf_parse_labels() reads. */
GParamSpec *gst_cuf_labels_param (GParamFlags flags);

/* In the rest, NULL is a list of classes without names, or labels that pick all. */

guint gst_cuf_names_count (GBytes *names);
/* The name that a region of this class gets. */
GQuark gst_cuf_names_get (GBytes *names, guint number);
/* Whether a region of some class could match the label. */
gboolean gst_cuf_names_can_give (GBytes *names, GQuark label);
/* Whether no region can come at all. */
gboolean gst_cuf_names_are_none (GBytes *names);
/* Appends the first few, for a message. */
void gst_cuf_names_list (GBytes *names, GString *list);

/* Labels without a name pick all. */
gboolean gst_cuf_labels_pick (GBytes *labels, GQuark name);
