/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/redact/gstcufupstream.h"

#include <gst/base/base.h>

#include "gst/meta/gstcufexamination.h"
#include "gst/tensor/gstcufstreams.h"

/* One of the source pads that lead to the sink pad. */
typedef struct Step Step;
struct Step {
  GstPad *pad;
  GstElement *element; /* NULL for the inner side of a ghost pad */
  guint stream;        /* of the last splitter, which decides the way through its cudatensor */
  const Step *next;    /* downstream */
};

static const gchar *
factory_of (GstElement *element)
{
  GstElementFactory *factory = element ? gst_element_get_factory (element) : NULL;

  return factory ? GST_OBJECT_NAME (factory) : "";
}

static gboolean
is_ours (GstElement *element)
{
  return g_str_has_prefix (G_OBJECT_TYPE_NAME (element), "GstCuf");
}

static gboolean
is_of_class (GstElement *element, const gchar *word)
{
  const gchar *words = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  return words && strstr (words, word);
}

static gboolean
adds_borders (GstElement *element)
{
  const GParamSpec *pspec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), "add-borders");
  gboolean adds = FALSE;

  if (pspec && pspec->value_type == G_TYPE_BOOLEAN && is_of_class (element, "Scaler"))
    g_object_get (element, "add-borders", &adds, NULL);
  return adds;
}

/* What to do about an element that mixes frames; NULL for any other. */
static const gchar *
advice_on_mixer (GstElement *element)
{
  if (is_of_class (element, "Deinterlace") || g_str_equal (factory_of (element), "interlace"))
    return "put it in front of the detector";
  if (GST_IS_AGGREGATOR (element) || is_of_class (element, "Compositor"))
    return "put cudaredact in front of it, on each input";
  return NULL;
}

/* Higher for an element that is likelier to lose regions. 0 for one that does not. */
static gint
rank_suspect (GstElement *element, const gchar **advice)
{
  static const struct {
    const gchar *factory, *advice;
  } replacements[] = {
    { "videoflip", "use cudamirror in its place" },
    { "glvideoflip", "use cudamirror in its place" },
    { "videocrop", "use cudaresize in its place" },
    { "videobox", "use cudaresize in its place" },
    { "cudascale", "use cudaresize in its place" },
    { "cudaconvert", "use cudaresize in its place" },
    { "cudaconvertscale", "use cudaresize in its place" },
    { "rotate", "use cudawarpaffine in its place" },
    { "perspective", "use cudawarpperspective in its place" },
  };
  static const gchar *const harmless[] = { "queue", "queue2", "multiqueue", "tee", "capsfilter",
    "identity", "valve", "clocksync", "videorate", "videoconvert", NULL };

  if ((*advice = advice_on_mixer (element)))
    return 4;
  for (gsize i = 0; i < G_N_ELEMENTS (replacements); i++) {
    if (g_str_equal (factory_of (element), replacements[i].factory)) {
      *advice = replacements[i].advice;
      return 4;
    }
  }
  *advice = is_of_class (element, "Scaler")
      ? "use cudaresize in its place"
      : "put it in front of the detector, or after cudaredact";
  if (g_strv_contains (harmless, factory_of (element)))
    return 0;
  return is_of_class (element, "Scaler") ? 1 + adds_borders (element) : 3;
}

static void
advise (gchar **text, GstElement *element, const gchar *advice)
{
  g_autofree gchar *name = gst_element_get_name (element);

  g_free (*text);
  *text = g_strdup_printf ("%s (%s) lies in between: %s", name, factory_of (element), advice);
}

static void
find_suspects (const Step *detector, GstCufFeeder *feeder)
{
  gint highest = 0;

  for (const Step *step = detector->next; step; step = step->next) {
    GstElement *element = step->element;
    const gchar *advice;

    if (!element || GST_IS_BIN (element) || is_ours (element))
      continue;

    const gint rank = rank_suspect (element, &advice);
    if (rank > highest)
      advise (&feeder->suspect, element, advice);
    highest = MAX (highest, rank);
    if (GST_IS_AGGREGATOR (element))
      advise (&feeder->mixer, element, advice);
    if (rank > 0 && adds_borders (element))
      advise (&feeder->borders, element, advice);
  }
}

static void
feeder_clear (gpointer data)
{
  GstCufFeeder *feeder = data;

  g_bytes_unref (feeder->names);
  g_free (feeder->name);
  g_free (feeder->suspect);
  g_free (feeder->mixer);
  g_free (feeder->borders);
}

GArray *
gst_cuf_route_new (void)
{
  GArray *route = g_array_new (FALSE, FALSE, sizeof (GstCufFeeder));

  g_array_set_clear_func (route, feeder_clear);
  return route;
}

static void
add_route (const Step *farthest, GPtrArray *routes)
{
  g_autoptr (GArray) route = gst_cuf_route_new ();

  for (const Step *step = farthest; step; step = step->next) {
    GstCufFeeder feeder = { step->element };

    if (step->element && gst_cuf_detector_get_names (step->element, &feeder.names)) {
      g_autoptr (GstObject) bin = gst_element_get_parent (step->element);

      /* Users know cudainfer, and not the splitter in it. */
      feeder.name = gst_element_get_name (
          bin && is_ours (GST_ELEMENT (bin)) ? GST_ELEMENT (bin) : step->element);
      find_suspects (step, &feeder);
      g_array_prepend_val (route, feeder);
    }
  }
  if (route->len > 0)
    g_ptr_array_add (routes, g_steal_pointer (&route));
}

static void
append_pad (const GValue *pad, gpointer pads)
{
  g_ptr_array_add (pads, g_value_dup_object (pad));
}

/* The sink pads whose frames can leave by the step's pad. */
static GPtrArray *
list_inputs (const Step *step)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);
  g_autoptr (GstElement) far_end = NULL;
  g_autoptr (GstIterator) links = NULL;
  GstPad *only = NULL;

  if (g_str_equal (factory_of (step->element), "proxysrc"))
    g_object_get (step->element, "proxysink", &far_end, NULL);
  if (far_end)
    only = gst_element_get_static_pad (far_end, "sink");
  else if (g_str_equal (factory_of (step->element), "cudatensor"))
    only = gst_cuf_stream_get_pad (step->element, GST_PAD_SINK, step->stream);
  else
    links = gst_pad_iterate_internal_links (step->pad);

  if (only)
    g_ptr_array_add (pads, only);
  while (links && gst_iterator_foreach (links, append_pad, pads) == GST_ITERATOR_RESYNC) {
    g_ptr_array_set_size (pads, 0);
    gst_iterator_resync (links);
  }
  return pads;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than a frame's own way downstream */
static void
follow (GstPad *sinkpad, const Step *next, GPtrArray *routes)
{
  g_autoptr (GstPad) pad = gst_pad_get_peer (sinkpad);

  for (const Step *passed = next; pad && passed; passed = passed->next) {
    if (passed->pad == pad)
      return;
  }
  if (!pad) {
    add_route (next, routes);
    return;
  }

  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  Step step = { pad, element, next ? next->stream : 0, next };
  if (g_str_equal (factory_of (element), "cudatensorsplit"))
    step.stream = gst_cuf_stream_of_pad (pad);

  g_autoptr (GPtrArray) inputs = list_inputs (&step);
  if (inputs->len == 0)
    add_route (&step, routes);
  for (guint i = 0; i < inputs->len; i++)
    follow (inputs->pdata[i], &step, routes);
}
/* NOLINTEND(misc-no-recursion) */

GPtrArray *
gst_cuf_find_routes (GstPad *sinkpad)
{
  GPtrArray *routes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  follow (sinkpad, NULL, routes);
  return routes;
}
