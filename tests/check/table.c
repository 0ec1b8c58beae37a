/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/check/support.h"

const Element element_table[] = {
  {
      .name = "cudamirror",
      .busy = "cudamirror",
      .idle = "cudamirror video-direction=identity",
      .wakes = { "video-direction", "vert" },
  },
  {
      .name = "cudaresize",
      .takes_alternate = TRUE,
      .busy = "cudaresize crop-left=1 method=lanczos",
      .idle = "cudaresize method=spline",
      .wakes = { "crop-left", "2" },
  },
  {
      .name = "cudawarpaffine",
      .busy = "cudawarpaffine angle=10",
      .idle = "cudawarpaffine angle=360",
      .wakes = { "angle", "1" },
  },
  {
      .name = "cudawarpperspective",
      .busy = "cudawarpperspective matrix=\"1 0.1 0 0 1.1 0 0 0.002 1\"",
      .idle = "cudawarpperspective matrix=\"-2 0 0 0 -2 0 0 0 -2\"",
      .wakes = { "width", "8" },
  },
  {
      .name = "cudaundistort",
      .busy = "cudaundistort camera-matrix=\"50 0 30 0 50 20 0 0 1\" dist-coeffs=\"0.1 0 0 0\"",
      .idle = "cudaundistort",
      .wakes = { "calibration-file", "$FILES/camera.yaml" },
  },
  {
      .name = "cudaremap",
      .busy = "cudaremap map-x=$FILES/xy.npy",
      .idle = "cudaremap",
      .wakes = { "map-x", "$FILES/xy.npy" },
  },
  {
      .name = "cudacanny",
      .busy = "cudacanny output=overlay",
  },
  {
      .name = "cudaredact",
      .busy = "cudaredact labels=face polygons=\"0 0 12 0 0 9\" cells=2",
      .idle = "cudaredact",
      .wakes = { "polygons", "0 0 12 0 0 9" },
  },
  {
      .name = "cudacompare",
      .busy = "cudacompare",
      .measures = TRUE,
      .aggregates = TRUE,
  },
  {
      .name = "cudadraw",
      .busy = "cudadraw labels=speck color=0xff303030 show-text=false",
      .needs_region = TRUE,
  },
  {
      .name = "cudablur",
      .busy = "cudablur kernel-width=3",
      .idle = "cudablur kernel-width=1",
      .wakes = { "kernel-height", "3" },
  },
  {
      .name = "cudamorphology",
      .busy = "cudamorphology operation=open shape=cross",
      .idle = "cudamorphology kernel-width=1",
      .wakes = { "kernel-width", "3" },
  },
  {
      .name = "cudathreshold",
      .busy = "cudathreshold threshold=30 output=masked",
  },
  {
      .name = "cudamath",
      .busy = "cudamath operation=min value=220",
      .idle = "cudamath",
      .wakes = { "value", "3" },
  },
  {
      .name = "cudacombine",
      .busy = "cudacombine beta=0.502",
      .aggregates = TRUE,
      .mixes = TRUE,
  },
  {
      .name = "cudablobs",
      .busy = "cudablobs max-count=5",
      .measures = TRUE,
      .meta = "CudaBlobsMeta",
  },
  {
      .name = "cudamotion",
      .busy = "cudamotion learning-rate=1 max-change=1 hold-time=0",
      .measures = TRUE,
      .meta = "CudaMotionMeta",
  },
  {
      .name = "cudacorners",
      .busy = "cudacorners max-count=5",
      .measures = TRUE,
      .meta = "CudaCornersMeta",
  },
  {
      .name = "cudalines",
      .busy = "cudalines canny=false theta-step=30 threshold=0 max-count=5",
      .measures = TRUE,
      .meta = "CudaLinesMeta",
  },
  {
      .name = "cudadeinterlace",
      .takes_alternate = TRUE,
      .busy = "cudadeinterlace mode=interlaced method=linear fields=top",
      .idle = "cudadeinterlace method=linear fields=top",
      .wakes = { "mode", "interlaced" },
  },
  {
      .name = "cudacolor",
      .busy = "cudacolor contrast=0.9 hue=0.02",
      .idle = "cudacolor",
      .wakes = { "gamma", "2" },
      .maps_levels = TRUE,
  },
  {
      .name = "cudaequalize",
      .busy = "cudaequalize tiles=2x2 post-messages=false",
      .maps_levels = TRUE,
      .more_steps = 1,
  },
  {
      .name = "cudadenoise",
      .busy = "cudadenoise sigma=4",
      .idle = "cudadenoise strength=0",
      .wakes = { "strength", "1" },
      .remembers = TRUE,
  },
  {
      .name = "cudastabilize",
      .busy = "cudastabilize zoom=1.02",
      .remembers = TRUE,
      .more_steps = 2,
  },
  {
      .name = "cudaoverlay",
      .busy = "cudaoverlay x=1 alpha=0.5",
      .aggregates = TRUE,
      .mixes = TRUE,
  },
  { NULL },
};

static GstBuffer *
as_text (const GstStructure *measurement)
{
  g_autoptr (GstStructure) copy = gst_structure_copy (measurement);

  gst_structure_remove_field (copy, "running-time");

  gchar *text = gst_structure_to_string (copy);
  return gst_buffer_new_wrapped (text, strlen (text));
}

/* Drops the measurements that are waiting, and returns the last. */
static GstBuffer *
last_measurement (GstHarness *harness)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (harness->element);
  g_autoptr (GstStructure) last = NULL;

  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT | GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);

    if (!message)
      break;
    fail_unless_equals_string (GST_MESSAGE_TYPE_NAME (message), "element");
    gst_clear_structure (&last);
    last = gst_structure_copy (gst_message_get_structure (message));
  }
  fail_unless (last, "nothing was measured");
  return as_text (last);
}

GstBuffer *
result_of (const Element *element, GstHarness *harness, const gchar *caps, GstBuffer *frame)
{
  if (element->remembers)
    flush (harness);
  if (!element->measures)
    return process (harness, frame);

  gst_buffer_unref (process (harness, noise_frame (caps, G_MAXUINT)));
  g_autoptr (GstBuffer) output = process (harness, frame);
  return element->meta ? as_text (meta_of (output, element->meta)) : last_measurement (harness);
}

GstBuffer *
result_on_cpu (const Element *element, const gchar *caps, GstBuffer *frame)
{
  g_autoptr (GstHarness) harness = harness_on_cpu (element->busy, caps);

  return result_of (element, harness, caps, frame);
}
