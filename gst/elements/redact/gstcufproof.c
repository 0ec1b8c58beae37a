/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/redact/gstcufproof.h"

#include "gst/elements/redact/gstcufupstream.h"
#include "gst/meta/gstcufexamination.h"

#define FEEDER(route, index) (&g_array_index ((GArray *) (route), GstCufFeeder, index))

void
gst_cuf_proof_clear (GstCufProof *self)
{
  g_clear_pointer (&self->routes, g_ptr_array_unref);
  self->is_current = FALSE;
}

static const GstCufExamination *
find_examination (GstBuffer *frame, const GstCufFeeder *feeder)
{
  const GstCufExamination *examination;

  for (gpointer state = NULL; (examination = gst_cuf_examination_iterate (frame, &state));) {
    if (examination->detector == feeder->element)
      break;
  }
  return examination;
}

/* Frames on their way were examined under the names of their time. */
static GBytes *
names_for (GstBuffer *frame, const GstCufFeeder *feeder)
{
  const GstCufExamination *examination = find_examination (frame, feeder);

  return examination ? examination->names : feeder->names;
}

static gboolean
can_give_any (GBytes *names, GBytes *labels)
{
  const guint count = gst_cuf_names_count (labels);
  gboolean can = count == 0 && !gst_cuf_names_are_none (names);

  for (guint i = 0; !can && i < count; i++)
    can = gst_cuf_names_can_give (names, gst_cuf_names_get (labels, i));
  return can;
}

static gboolean
refuse_label (GstBuffer *frame, GQuark label, GArray *route, guint first, CufError *error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = first; i < route->len; i++)
    gst_cuf_names_list (names_for (frame, FEEDER (route, i)), list);
  if (list->len == 0 && gst_cuf_names_are_none (FEEDER (route, first)->names))
    return cuf_invalid (error,
        "labels has \"%.60s\", but the model of %s is no detector. Behind another's, set "
        "strict=false",
        g_quark_to_string (label), FEEDER (route, first)->name);
  if (list->len == 0)
    return cuf_invalid (error,
        "labels has \"%.60s\", but %s has no class-names, so it names its classes 0, 1, 2 and so "
        "on",
        g_quark_to_string (label), FEEDER (route, first)->name);
  return cuf_invalid (error,
      "labels has \"%.60s\", which no detector in front gives. The names are: %s. For those of "
      "another's detector, set strict=false",
      g_quark_to_string (label), list->str);
}

/* Whether each label can come from the detectors of some route, from its `first` on. */
static gboolean
check_labels (GstBuffer *frame, GBytes *labels, GArray *const *routes, guint n_routes, guint first,
    CufError *error)
{
  for (guint i = 0; i < gst_cuf_names_count (labels); i++) {
    const GQuark label = gst_cuf_names_get (labels, i);
    gboolean is_known = FALSE;

    for (GArray *const *route = routes; !is_known && route < routes + n_routes; route++) {
      for (guint j = first; !is_known && j < (*route)->len; j++)
        is_known = gst_cuf_names_can_give (names_for (frame, FEEDER (*route, j)), label);
    }
    if (!is_known)
      return refuse_label (frame, label, routes[0], first, error);
  }
  return TRUE;
}

static gboolean
check_feeder (const GstCufFrame *frame, const GstCufFeeder *feeder, GArray *unseen, CufError *error)
{
  const GstCufExamination *examination = find_examination (frame->buffer, feeder);
  const gchar *fault = examination
      ? gst_cuf_examination_find_fault (examination, frame->buffer, &frame->port->info)
      : NULL;
  const gchar *suspect = feeder->suspect;

  if (examination && examination->fault)
    return cuf_bad_frame (
        error, "the frame does not count as examined by %s: %s", feeder->name, fault);
  if (examination && !fault) {
    suspect = examination->was_redrawn ? feeder->mixer : NULL;
    suspect = !suspect && examination->was_stretched ? feeder->borders : suspect;
  }
  if (!examination || fault || suspect)
    return cuf_bad_frame (error, "the frame has lost the regions of %s, or has never had them%s%s",
        feeder->name, suspect ? ". " : "", suspect ? suspect : "");

  for (guint i = 0; i < GST_CUF_MAX_UNSEEN; i++) {
    if (examination->unseen[i].width > 0)
      g_array_append_val (unseen, examination->unseen[i]);
  }
  return TRUE;
}

/* Each detector that can give one of the labels must have examined the frame. If it looked only
 * into regions, so must those that can give these. */
static gboolean
check_route (
    const GstCufFrame *frame, GArray *route, GBytes *labels, GArray *unseen, CufError *error)
{
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  gboolean has_detector = FALSE;

  g_ptr_array_add (wanted, labels);
  for (guint i = 0; i < route->len; i++) {
    const GstCufFeeder *feeder = FEEDER (route, i);
    gboolean matters = FALSE;

    for (guint j = 0; !matters && j < wanted->len; j++)
      matters = can_give_any (names_for (frame->buffer, feeder), wanted->pdata[j]);
    if (!matters)
      continue;
    if (!check_feeder (frame, feeder, unseen, error))
      return FALSE;
    has_detector = TRUE;

    const GstCufExamination *examination = find_examination (frame->buffer, feeder);
    if (examination->is_of_regions && i + 1 < route->len) {
      if (!check_labels (frame->buffer, examination->labels, &route, 1, i + 1, error))
        return FALSE;
      g_ptr_array_add (wanted, examination->labels);
    }
  }
  return has_detector || gst_cuf_names_count (labels) == 0 ||
      cuf_bad_frame (error, "the frame has come by no detector that gives any of the labels");
}

static gboolean
check_routes (
    GPtrArray *routes, const GstCufFrame *frame, GBytes *labels, GArray *unseen, CufError *error)
{
  const guint n_unseen = unseen->len;
  CufError cause;

  cause.kind = CUF_ERROR_NONE;
  if (routes->len == 0)
    return TRUE;
  if (!check_labels (frame->buffer, labels, (GArray **) routes->pdata, routes->len, 0, error))
    return FALSE;
  for (guint i = 0; i < routes->len; i++) {
    if (check_route (frame, routes->pdata[i], labels, unseen, &cause))
      return TRUE;
    g_array_set_size (unseen, n_unseen);
  }
  return cuf_reword (error, cause, "%s", cause.message);
}

static gboolean
is_on_a_route (const GPtrArray *routes, const GstCufExamination *examination)
{
  for (guint i = 0; routes && i < routes->len; i++) {
    for (guint j = 0; j < ((GArray *) routes->pdata[i])->len; j++) {
      if (FEEDER (routes->pdata[i], j)->element == examination->detector)
        return TRUE;
    }
  }
  return !examination->detector;
}

/* Frames can also come by ways that are no links, such as an appsink and an appsrc. */
static void
add_unlinked_detectors (GPtrArray *routes, GstBuffer *frame)
{
  g_autoptr (GArray) route = gst_cuf_route_new ();
  const GstCufExamination *examination;

  for (gpointer state = NULL; (examination = gst_cuf_examination_iterate (frame, &state));) {
    if (!examination->detector)
      continue;

    const GstCufFeeder feeder = { examination->detector, g_strdup ("a detector"),
      examination->names ? g_bytes_ref (examination->names) : NULL };
    g_array_prepend_val (route, feeder);
  }
  g_ptr_array_insert (routes, 0, g_steal_pointer (&route));
}

static gboolean
has_unknown_detector (const GPtrArray *routes, GstBuffer *frame)
{
  const GstCufExamination *examination;

  for (gpointer state = NULL; (examination = gst_cuf_examination_iterate (frame, &state));) {
    if (!is_on_a_route (routes, examination))
      return TRUE;
  }
  return FALSE;
}

/* Once a detector has fed the stream, a way round it is no reason to let frames through. */
static void
find_routes (GstCufProof *self, GstPad *sinkpad, GstBuffer *frame)
{
  g_autoptr (GPtrArray) routes = gst_cuf_find_routes (sinkpad);

  if (routes->len == 0 && has_unknown_detector (routes, frame))
    add_unlinked_detectors (routes, frame);
  if (routes->len > 0 || !self->routes) {
    gst_cuf_proof_clear (self);
    self->routes = g_steal_pointer (&routes);
  }
  self->is_current = TRUE;
}

gboolean
gst_cuf_proof_check (GstCufProof *self, GstPad *sinkpad, const GstCufFrame *frame, GBytes *labels,
    GArray *unseen, CufError *error)
{
  const gchar *loss = gst_cuf_examination_find_loss (frame->buffer);

  if (loss)
    return cuf_bad_frame (error, "the frame's analytics meta cannot be read: %s", loss);
  if (self->is_current && !has_unknown_detector (self->routes, frame->buffer) &&
      check_routes (self->routes, frame, labels, unseen, NULL))
    return TRUE;
  find_routes (self, sinkpad, frame->buffer);
  return check_routes (self->routes, frame, labels, unseen, error);
}
