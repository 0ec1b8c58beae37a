/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of filters that measure each frame. It runs the operation even where the frame is
 * passed on, and publishes the results: as a message, as a meta and as regions. */
#pragma once

#include "gst/base/gstcuffilter.h"
#include "gst/meta/gstcufregions.h"

#define GST_TYPE_CUF_ANALYZER (gst_cuf_analyzer_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCufAnalyzer, gst_cuf_analyzer, GST_CUF, ANALYZER, GstCufFilter)

/* A subclass's settings start with this. */
typedef struct {
  gboolean post_messages;
} GstCufAnalyzerSettings;

typedef struct {
  GstCufAnalyzer *analyzer;
  GstClockTime running_time;
  GstStructure *structure; /* named after the element, and with that time */
  GArray *regions;         /* of GstCufNewRegion; starts empty */
  guint total;             /* how many were found, if more than those */
  gboolean is_news;        /* so it is posted; starts true */
} GstCufResults;

struct _GstCufAnalyzerClass {
  GstCufFilterClass parent_class;

  const gchar *results_name, *meta_name;
  const gchar *region_name; /* if it gives regions, and so is a detector */

  /* Waits for the operation's last run, and adds what it found. */
  gboolean (*read) (GstCufAnalyzer *analyzer, gconstpointer settings, CufOp *op,
      GstCufResults *results, CufError *error);
};

/* Names the structure and registers the GstCustomMeta. */
void gst_cuf_analyzer_class_set_names (
    GstCufAnalyzerClass *klass, const gchar *results_name, const gchar *meta_name);

/* Takes the structure, and posts it unless post-messages is off. */
void gst_cuf_analyzer_post (GstCufAnalyzer *self, GstStructure *structure);

/* A member of a struct that holds one thing that was found. */
typedef struct {
  const gchar *name;
  GType type; /* G_TYPE_INT or G_TYPE_DOUBLE */
  gsize offset;
} GstCufColumn;

/* Sets `total`, and a GValueArray for each column from an array of such structs. `columns` ends
 * with one that has no name. */
void gst_cuf_results_set_table (
    GstCufResults *results, guint total, const GstCufColumn *columns, GArray *rows);
