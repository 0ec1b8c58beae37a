/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings of an element or a pad, from being set to being used for a frame.
 *
 * Applications write one set of values, and the streaming thread takes a copy between frames, so a
 * frame sees every value whole. A bad value is an error before the first frame. After it, it is a
 * warning, and the last good value stays. */
#pragma once

#include "gst/element/gstcufschema.h"

/* Why values, each good in itself, do not go together or with the stream. */
typedef struct {
  /* Those to blame. With none, the changes are tried one at a time to find out. */
  GstCufFields fields;
  CufError error;
} GstCufComplaint;

#define gst_cuf_complain(complaint, blamed, ...) \
  ((complaint)->fields = (blamed), cuf_invalid (&(complaint)->error, __VA_ARGS__))

/* Says whether the owner can work with a struct of values. It must change nothing. NULL accepts
 * all. */
typedef gboolean (*GstCufValidate) (
    gpointer data, gconstpointer values, GstCufComplaint *complaint);

/* Lets controllers set the object's properties for a buffer of the segment. */
void gst_cuf_sync_values (gpointer object, const GstSegment *segment, GstClockTime pts);

typedef struct {
  GstObject *owner;
  GMutex lock;
  GstCufValues *pending; /* as the application sees them */
  gboolean changed;
  /* The last changes that were good in themselves, but that the stream could not follow. */
  GstCufValues *refused;
  GstCufFields refused_fields;
  /* By field, the last warning and when it was last due. */
  struct {
    guint hash, frame;
  } warnings[GST_CUF_MAX_FIELDS];
  gint frames;

  /* The streaming thread alone writes these, under the lock, and so may read them without it. */
  GstCufValues *active; /* those of the current frame */
  gboolean started;     /* a frame has come, so bad values are now warnings */
  gboolean suspended;   /* some values wait for an input that they fit */
} GstCufSettings;

void gst_cuf_settings_init (GstCufSettings *self, gpointer owner, const GstCufSchema *schema);
void gst_cuf_settings_clear (GstCufSettings *self);

/* For the owner's set_property and get_property. False for an id that is not a field's. */
gboolean gst_cuf_settings_set_property (GstCufSettings *self, guint id, const GValue *value);
gboolean gst_cuf_settings_get_property (GstCufSettings *self, guint id, GValue *value);

/* The pending value of an integer field, from any thread. */
void gst_cuf_settings_set_int (GstCufSettings *self, GstCufFields id, gint value);
gint gst_cuf_settings_get_int (GstCufSettings *self, GstCufFields id);

/* Copies, from any thread, the values that hold now. `coming`, which may be NULL, gets any others
 * that have been set and wait for the next frame. */
GstCufValues *gst_cuf_settings_snapshot (GstCufSettings *self, GstCufValues **coming);

/* The rest is for the streaming thread. */

typedef enum {
  GST_CUF_SETTINGS_SAME,
  GST_CUF_SETTINGS_NEW,
  GST_CUF_SETTINGS_BAD
} GstCufUpdate;

/* Makes the latest good values the active ones. `validate` is asked only if some have changed, or
 * with `new_input`. The caller gets those that were active before as `replaced`. */
GstCufUpdate gst_cuf_settings_update (GstCufSettings *self, gboolean new_input,
    GstCufValidate validate, gpointer data, GstCufValues **replaced, CufError *error);

/* Sets the changes that were last refused again, if the validator now takes them. Returns whether
 * it did. They may have been set for an input that was still on its way. */
gboolean gst_cuf_settings_retry_refused (
    GstCufSettings *self, GstCufValidate validate, gpointer data);

/* Makes earlier values the active ones again, so that the next update validates all changes since.
 */
void gst_cuf_settings_rewind (GstCufSettings *self, const GstCufValues *earlier);

/* Says that a frame has used the active values, or that the stream is over. */
void gst_cuf_settings_note_frame (GstCufSettings *self);
void gst_cuf_settings_stop (GstCufSettings *self);
