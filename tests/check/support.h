/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the gst-check suites share. They run on the backend that CUDAFILTERS_BACKEND names. */
#pragma once

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#if HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "tests/check/table.h"
#include "tests/support/random.h"

#define RAW "video/x-raw,"
#define CUDA "video/x-raw(memory:CUDAMemory),"
#define FRAME (GST_SECOND / 25)
#define FOR_EACH(item, table) \
  for (typeof (&(table)[0]) (item) = (table); (item) < (table) + G_N_ELEMENTS (table); (item)++)

/* Each suite's file defines this, and calls tcase_add_test from it. The runner keeps the list
 * itself, as libcheck does not tell a case's name, so `tests` is NULL. */
void add_tests (TCase *tests);
void add_case (TCase *tests, const gchar *name, TFun function);
#undef tcase_add_test
#define tcase_add_test(tests, function) add_case (tests, #function, function)
/* GStreamer's waits for all tasks, and so for ever for those that a failed case left running. */
#undef GST_END_TEST
#define GST_END_TEST END_TEST

gboolean on_cuda (void);
/* Unless `condition` holds, the case counts as skipped, or as failed if it fails all the same. */
gboolean can_run (gboolean condition, const gchar *needs);
/* A failed case names the last of these, unless it is NULL, to tell how far it came in a table. */
void note_description (const gchar *description);
/* Whether cudainfer can run the models in $MODELS. The case counts as skipped otherwise. */
gboolean can_infer (void);
/* The suite keeps a context alive between tests, until one lets go of it. */
void release_context (void);

/* Replaces $FILES with a folder that holds camera.yaml and the 57x41 maps x.npy, y.npy and xy.npy.
 * $MODELS is the folder of those that tests/pipelines/graphs.py writes.
 * All that takes a description or a value here does so itself. */
gchar *expand_files (const gchar *description);
void remove_files (void);

/* A playing harness around a pipeline description, with a bus. Without `out`, downstream is ANY. */
GstHarness *harness_new (const gchar *description, const gchar *in, const gchar *out);
void harness_free (GstHarness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, harness_free)

/* The first element of the description, borrowed. */
GstElement *filter_of (GstHarness *harness);
void set (GstHarness *harness, const gchar *property, const gchar *value);

GstVideoInfo info_of (const gchar *caps);
GstVideoInfo output_info (GstHarness *harness);
/* Fails unless the output's caps have these fields, with these values. */
void assert_output_caps (GstHarness *harness, const gchar *fields);

/* Frames in system memory, in the default layout. */
GstBuffer *noise_frame (const gchar *caps, guint seed);
GstBuffer *filled_frame (const gchar *caps, guint8 byte);
/* Every pixel has these codes, by component. */
GstBuffer *color_frame (const gchar *caps, const gint *codes);
GstBuffer *grey_frame (gint width, gint height, const guint8 *pixels);
void draw_noise (GstBuffer *buffer, guint seed);

/* A frame from the pool that the harness's element offers. */
GstBuffer *offered_frame (GstHarness *harness);
GstBuffer *frame_offered_to (GstPad *srcpad);

/* Takes the buffer, and fails unless one comes out. */
GstBuffer *process (GstHarness *harness, GstBuffer *buffer);
GstHarness *harness_on_cpu (const gchar *description, const gchar *caps);
/* As a seek to the start does. */
void flush (GstHarness *harness);
/* Processes a buffer through a harness of its own, which is gone by the time that this returns. */
GstBuffer *process_once (const gchar *description, const gchar *caps, GstBuffer *buffer);
GstBuffer *process_on_cpu (const gchar *description, const gchar *caps, GstBuffer *buffer);

/* The fields of a GstCustomMeta, which must be there. */
const GstStructure *meta_of (GstBuffer *buffer, const gchar *name);

guint8 *sample_address (const GstVideoFrame *frame, guint component, gint x, gint y);
gint sample_at (GstBuffer *buffer, const GstVideoInfo *info, guint component, gint x, gint y);
/* The same without the unused bits. */
gint code_at (GstBuffer *buffer, const GstVideoInfo *info, guint component, gint x, gint y);
guint8 byte_at (GstBuffer *buffer, gsize index);
gboolean have_same_bytes (GstBuffer *a, GstBuffer *b);
/* Takes both. Compares every byte, padding too. */
void assert_same (GstBuffer *a, GstBuffer *b);

/* Fails unless exactly one message of the type is waiting, with both texts in it. */
void assert_one_message (
    GstHarness *harness, GstMessageType type, const gchar *text, const gchar *other_text);
void assert_no_message (GstHarness *harness);

/* Plays a pipeline to its end, and returns the first error's text, or NULL. */
gchar *play (GstElement *pipeline);
GstElement *parse (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* The element of that name in a bin, borrowed. */
GstElement *child (GstElement *pipeline, const gchar *name);
/* Stops and drops it. */
void pipeline_free (GstElement *pipeline);
