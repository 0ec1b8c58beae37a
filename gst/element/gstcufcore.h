/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part that every element embeds, whatever its parent class. It owns the life cycle, the
 * properties, the decision to plan again, and the policy for errors. */
#pragma once

#include "gst/element/gstcufbackend.h"
#include "gst/element/gstcufreport.h"
#include "gst/element/gstcufsettings.h"

/* A class struct embeds this, so a subclass starts with a copy of its parent's. */
typedef struct {
  GstCufSchema schema;
  const CufOpClass *op_class; /* NULL for an element that touches no pixels, and has no backend */

  /* These two serve gst_cuf_core_replan(). The first gets the element as its data. Both are
   * optional. */
  GstCufValidate validate;
  gboolean (*plan) (
      GstElement *element, gconstpointer settings, GstCufNotices *notices, CufError *error);

  /* Optional. They are called on the way to PAUSED, once the streaming has stopped, and to
   * finalize. */
  gboolean (*start) (GstElement *element, CufError *error);
  void (*stop) (GstElement *element);
  void (*clear) (GstElement *element);

  /* gst_cuf_core_class_init() sets these. */
  GstElementClass *parent;
  gssize offset;
} GstCufCoreClass;

typedef struct {
  GstElement *element;
  const GstCufCoreClass *klass;
  GstCufBackend backend;
  GstCufSettings settings;

  /* Atomic. */
  gint has_failed;   /* An error has been posted since the last start or flush. */
  gint refusal_hash; /* Of the last warning about refused caps. */

  /* For the streaming thread only. */
  gboolean needs_plan;   /* The settings or the input have changed since the last good plan. */
  GstCufNotices notices; /* The warnings that have been posted and still hold. */
  CufError error;        /* see gst_cuf_core_new_error() */
  gboolean had_good_frame;
  guint quiet_frames; /* How many good frames must pass before a bad one is reported again. */
} GstCufCore;

/* Takes over the class's properties, changes of state, `constructed` and `finalize`. `offset` is
 * that of the GstCufCore in an instance, which is ready from `constructed` on. */
void gst_cuf_core_class_init (GstCufCoreClass *klass, gpointer element_class, gssize offset);

/* Installs a property whose value lives in a field of the settings. */
GstCufField *gst_cuf_core_class_add (gpointer element_class, GstCufFields id, GParamSpec *pspec);

/* The same for a double, and for a string that starts unset. */
void gst_cuf_add_number (gpointer element_class, GstCufFields id, const gchar *name,
    const gchar *nick, const gchar *blurb, gdouble least, gdouble most, gdouble usual);
void gst_cuf_add_text (gpointer element_class, GstCufFields id, const gchar *name,
    const gchar *nick, const gchar *blurb, GstCufParse parse);

/* For a class that replaces one of these functions to chain up to. */
void gst_cuf_core_constructed (GObject *object);
void gst_cuf_core_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec);

/* Makes the latest good settings the active ones, and calls the class's `plan` if they or the input
 * have changed. */
gboolean gst_cuf_core_replan (GstCufCore *self, gboolean has_new_input, CufError *error);

/* For the end of a flush, after which an error may be posted again. */
void gst_cuf_core_flush (GstCufCore *self);

/* An empty error for the streaming thread, good until the next call. Zeroing one on the stack takes
 * too long for the steps of every frame. */
static inline CufError *
gst_cuf_core_new_error (GstCufCore *self)
{
  self->error.kind = CUF_ERROR_NONE;
  return &self->error;
}

/* Posts an error, unless one has been posted since the stream started. Returns GST_FLOW_ERROR. */
GstFlowReturn gst_cuf_core_fail (GstCufCore *self, const CufError *error);

static inline void
gst_cuf_core_note_good_frame (GstCufCore *self)
{
  self->had_good_frame = TRUE;
  self->quiet_frames -= self->quiet_frames > 0;
}

/* For a frame that the caller drops. A damaged one gets a warning, unless there has just been one,
 * and the result is GST_FLOW_OK. Any other cause is an error. So is damage before the first good
 * frame, since the caps are then the likelier fault. */
GstFlowReturn gst_cuf_core_drop_frame (GstCufCore *self, const CufError *cause);

/* Default names come from the GType, and users know cudamirror0, not cufmirror0. */
void gst_cuf_rename_after_factory (GObject *object);
