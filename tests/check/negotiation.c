/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which caps come out, for which caps in and downstream. */
#include "tests/check/support.h"

#define HD RAW "format=NV12,width=1920,height=1080,framerate=25/1"
#define SMALL(format) RAW "format=" format ",width=320,height=240"
#define PAR "pixel-aspect-ratio="

typedef struct {
  const gchar *filter, *in, *downstream, *out;
} Case;

static void
check_case (const Case *c)
{
  g_autoptr (GstHarness) harness = harness_new (c->filter, c->in, c->downstream);

  assert_output_caps (harness, c->out);
}

static gdouble
shape_error (GstVideoInfo out, GstVideoInfo in)
{
  const gdouble ratio = (gdouble) out.width * out.par_n * in.height * in.par_d /
      ((gdouble) out.height * out.par_d * in.width * in.par_n);

  return MAX (ratio, 1 / ratio) - 1;
}

GST_START_TEST (sizes_from_caps_are_videoscales)
{
  static const gchar *const inputs[] = { "width=720,height=576," PAR "16/15",
    "width=640,height=480," PAR "1/1", "width=320,height=241," PAR "1/2" };
  static const gchar *const downstreams[] = {
    "width=768,height=576",
    "width=320,height=240," PAR "1/1",
    "width=640",
    "height=360",
    "width=640," PAR "1/1",
    "height=360," PAR "2/1",
    PAR "1/1",
    "width=[1,300]," PAR "1/1",
    "height=[1,100]," PAR "1/1",
    "width=[1,500],height=[300,400]," PAR "1/1",
    "width=[1000,2000],height=[1,100]," PAR "1/1",
    "width=[1,300],height=[1,200]",
    "width=640," PAR "[1/4,1/1]",
    "height=100," PAR "[1/1,2/1]",
    "width=[100,200]," PAR "[1/1,11/10]",
    "width={100,1000},height={90,900}",
    "width=160,height=120; video/x-raw",
  };

  FOR_EACH (input, inputs)
  {
    FOR_EACH (downstream, downstreams)
    {
      g_autofree gchar *in = g_strconcat (RAW "format=I420,framerate=25/1,", *input, NULL);
      g_autofree gchar *out = g_strconcat (RAW, *downstream, NULL);
      g_autoptr (GstHarness) theirs = harness_new ("videoscale", in, out);
      const GstVideoInfo info = output_info (theirs);
      g_autofree gchar *wanted = g_strdup_printf (
          RAW "width=%d,height=%d," PAR "%d/%d", info.width, info.height, info.par_n, info.par_d);

      g_autoptr (GstHarness) ours = harness_new ("cudaresize", in, out);

      /* Given a height and non-square pixels, videoscale 1.28 loses a shape that it could keep. */
      if (shape_error (output_info (ours), info_of (in)) > 0.01 ||
          shape_error (info, info_of (in)) < 0.5)
        assert_output_caps (ours, wanted);
    }
  }
}
GST_END_TEST

GST_START_TEST (sizes_from_properties)
{
  static const Case cases[] = {
    { "cudaresize width=640", HD, NULL, RAW "width=640,height=360," PAR "1/1" },
    { "cudaresize height=481", HD, NULL, RAW "width=856,height=481," PAR "1/1" },
    { "cudaresize height=481", HD, RAW "format=RGB", RAW "width=855,height=481" },
    { "cudaresize width=640 height=640", HD, NULL, RAW "width=640,height=640," PAR "1/1" },
    { "cudaresize width=640", HD, RAW PAR "2/1", RAW "width=640,height=720" },
    { "cudaresize width=640 crop-left=840", HD, NULL, RAW "width=640,height=640" },
    { "cudaresize width=640", HD, RAW "height=200; video/x-raw", RAW "width=640,height=360" },
    { "cudaresize height=360", HD, RAW PAR "2/1; video/x-raw", RAW "width=640," PAR "1/1" },
    { "cudaresize crop-top=80", HD, NULL, RAW "width=1920,height=1000," PAR "1/1" },
    { "cudaresize height=576", RAW "format=I420,width=720,height=576," PAR "64/45", NULL,
        RAW "width=1024," PAR "1/1" },
    { "cudamirror video-direction=90r", HD "," PAR "4/3", NULL,
        RAW "width=1080,height=1920," PAR "3/4" },
    { "cudawarpaffine angle=30", HD, NULL, RAW "width=1920,height=1080" },
    { "cudawarpaffine angle=30", HD, RAW "width=100", RAW "width=100,height=1080," PAR "1/1" },
    { "cudawarpaffine width=300 height=200", HD, NULL, RAW "width=300,height=200" },
    { "cudawarpaffine angle=90 expand=true", HD, NULL, RAW "width=1080,height=1920" },
    { "cudawarpaffine angle=30 expand=true", HD, NULL, RAW "width=2204,height=1896" },
    { "cudawarpaffine angle=10 expand=true", SMALL ("I420"), NULL, RAW "width=358,height=292" },
    { "cudawarpaffine angle=10 expand=true", SMALL ("RGB"), NULL, RAW "width=357,height=292" },
    { "cudawarpaffine angle=10 expand=true", SMALL ("RGB"), RAW "width=[2,16384,2]",
        RAW "width=358,height=292" },
    { "cudawarpaffine angle=10 expand=true", SMALL ("I420"),
        RAW "width=[16,4096,16],height=[16,4096,16]", RAW "width=368,height=304" },
    { "cudawarpaffine angle=10 expand=true", SMALL ("I420"),
        RAW "width={320,1280,640},height=[1,280]", RAW "width=640,height=280" },
    { "cudawarpaffine angle=10 expand=true", SMALL ("I420"),
        RAW "width=320,height=240; " RAW "width=1280,height=720; " RAW "width=640,height=480",
        RAW "width=640,height=480" },
    { "cudacanny", RAW "format=GRAY8,width=16384,height=1", NULL, RAW "width=16384,height=1" },
  };

  FOR_EACH (c, cases)
  check_case (c);
}
GST_END_TEST

GST_START_TEST (formats_and_colors)
{
  static const Case cases[] = {
    { "cudaresize height=480", HD, NULL, RAW "format=NV12,colorimetry=bt709,chroma-site=mpeg2" },
    { "cudaresize height=1080", RAW "format=I420,width=640,height=480", NULL,
        RAW "colorimetry=bt601,chroma-site=jpeg" },
    { "cudamirror method=clockwise", RAW "format=NV12,width=640,height=480", NULL,
        RAW "height=640,colorimetry=bt601,chroma-site=jpeg" },
    { "cudawarpaffine height=100", HD, NULL, RAW "colorimetry=bt709,chroma-site=mpeg2" },
    { "cudaresize", HD, RAW "format={RGB,I420,NV12}", RAW "format=NV12" },
    { "cudaresize", HD, RAW "format={GRAY8,RGB,P010_10LE,Y444,I420}",
        RAW "format=I420,colorimetry=bt709" },
    { "cudaresize", HD, RAW "format={GRAY8,RGBA,RGB}", RAW "format=RGB,colorimetry=1:1:5:1" },
    { "cudaresize", HD, RAW "colorimetry=bt601", RAW "format=NV12,colorimetry=bt601" },
    { "cudaresize", HD, RAW "format=I420,colorimetry={bt601,bt709}", RAW "colorimetry=bt709" },
    { "cudaresize", RAW "format=YUY2,width=64,height=48", RAW "format={Y444,I420,NV12,RGB}",
        RAW "format=NV12" },
    { "cudaresize", RAW "format=P010_10LE,width=64,height=48", RAW "format={NV12,I420_10LE}",
        RAW "format=I420_10LE" },
    { "cudaresize", RAW "format=BGRA,width=64,height=48", RAW "format={NV12,RGB,ARGB}",
        RAW "format=ARGB" },
    { "cudaresize height=720", RAW "format=RGB,width=64,height=48", RAW "format=NV12",
        RAW "colorimetry=2:3:7:1,chroma-site=mpeg2" },
    { "cudacanny", HD, RAW "format={GRAY8,NV12}", RAW "format=NV12" },
    { "cudacanny", HD, RAW "format=GRAY8", RAW "format=GRAY8" },
    { "cudaresize ! cudacanny", HD, RAW "format={RGB,GRAY8}", RAW "format=GRAY8" },
    { "cudaresize ! cudacanny output=overlay", HD, RAW "format={RGB,GRAY8}", RAW "format=RGB" },
    { "cudacanny output=overlay", HD, RAW "format=GRAY8", RAW "format=GRAY8" },
    { "cudamirror", HD ",interlace-mode=interleaved", NULL, RAW "interlace-mode=interleaved" },
  };

  FOR_EACH (c, cases)
  check_case (c);
}
GST_END_TEST

GST_START_TEST (an_encoder_gets_the_colorimetry_of_its_format)
{
  g_autoptr (GstHarness) harness = harness_new ("cudaresize ! pngenc", HD, NULL);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (filter_of (harness)->srcpads->data);

  fail_unless_equals_string (
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry"), "1:1:5:1");
}
GST_END_TEST

GST_START_TEST (letterbox_is_reported)
{
  static const Case cases[] = {
    { "cudaresize width=640 height=640", HD, NULL, "0, 140, 640, 360" },
    { "cudaresize width=640 height=640", RAW "format=NV12,width=2688,height=1520", RAW "format=RGB",
        "0, 139, 640, 362" },
    { "cudaresize width=640 height=640", RAW "format=NV12,width=2688,height=1520", NULL,
        "0, 138, 640, 362" },
    { "cudaresize width=640 height=180", HD, NULL, "160, 0, 320, 180" },
    { "cudaresize width=640 height=640 add-borders=false", HD, NULL, "0, 0, 640, 640" },
    { "cudaresize width=645", HD, NULL, "0, 0, 645, 362" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->filter, c->in, c->downstream);
    g_auto (GValue) value = G_VALUE_INIT;

    gst_buffer_unref (process (harness, noise_frame (c->in, 1)));
    g_object_get_property (G_OBJECT (filter_of (harness)), "content-rectangle", &value);
    g_autoptr (GString) text = g_string_new (NULL);
    for (guint i = 0; i < gst_value_array_get_size (&value); i++)
      g_string_append_printf (
          text, "%s%d", i ? ", " : "", g_value_get_int (gst_value_array_get_value (&value, i)));
    fail_unless_equals_string (text->str, c->out);
  }
}
GST_END_TEST

GST_START_TEST (unsupported_caps_are_refused)
{
  static const gchar *const refused[] = { RAW "format=NV12,width=16385,height=16",
    RAW "format=NV12,width=16,height=16385", RAW "format=Y41B,width=48,height=16",
    RAW "format=NV12,width=16,height=16,interlace-mode=alternate",
    "video/x-raw(format:Interlaced),format=NV12,width=16,height=16,interlace-mode=alternate",
    CUDA "format=GRAY8,width=16,height=16" };

  FOR_EACH_ELEMENT (element)
  {
    g_autoptr (GstHarness) harness = harness_new (element->busy, NULL, NULL);
    FOR_EACH (text, refused)
    {
      g_autoptr (GstCaps) caps = gst_caps_from_string (*text);
      const gboolean is_taken = element->takes_alternate && strstr (*text, "format:Interlaced");

      fail_unless (gst_pad_peer_query_accept_caps (harness->srcpad, caps) == is_taken,
          "%s is wrong about %s", element->name, *text);
    }
  }
}
GST_END_TEST

GST_START_TEST (sink_pads_list_plain_caps_first)
{
  FOR_EACH_ELEMENT (element)
  {
    g_autoptr (GstHarness) harness = harness_new (element->busy, NULL,
        on_cuda () && !element->measures ? "video/x-raw(memory:CUDAMemory)" : NULL);
    g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (harness->srcpad, NULL);
    g_autofree gchar *text = gst_caps_to_string (caps);

    fail_unless (g_str_has_prefix (text, RAW));
    fail_unless_equals_int (strstr (text, "CUDAMemory") != NULL, on_cuda ());
  }
}
GST_END_TEST

GST_START_TEST (memory_follows_downstreams_order)
{
  static const Case cases[] = {
    { "cudamirror", HD, NULL, RAW "format=NV12" },
    { "cudamirror", HD, "video/x-raw(ANY)", RAW "format=NV12" },
    { "cudamirror", HD, "video/x-raw; video/x-raw(memory:CUDAMemory)", RAW "format=NV12" },
    { "cudamirror", CUDA "format=NV12,width=64,height=48", NULL, RAW "format=NV12" },
    { "cudamirror", HD, "video/x-raw(memory:CUDAMemory); video/x-raw", CUDA "format=NV12" },
    { "cudamirror", RAW "format=GRAY8,width=8,height=8",
        "video/x-raw(memory:CUDAMemory); video/x-raw", RAW "format=GRAY8" },
    { "cudaresize", RAW "format=GRAY8,width=8,height=8", "video/x-raw(memory:CUDAMemory)",
        CUDA "format=NV12" },
  };

  for (guint i = 0; i < (on_cuda () ? G_N_ELEMENTS (cases) : 3); i++)
    check_case (&cases[i]);
}
GST_END_TEST

/* The order of nvh264enc before GStreamer 1.26. */
#define ENCODER \
  "capsfilter caps=\"video/x-raw; video/x-raw(memory:GLMemory); video/x-raw(memory:CUDAMemory)\" " \
  "! fakesink"

GST_START_TEST (a_gpu_encoder_gets_cuda_memory_whatever_its_order)
{
  static const struct {
    const gchar *downstream;
    gboolean cuda_memory;
  } cases[] = {
    { ENCODER, TRUE },
    { "queue ! identity ! " ENCODER, TRUE },
    { "filesink location=/dev/null", FALSE },
    { "appsink wait-on-eos=false", FALSE },
    { "tee name=t ! queue ! " ENCODER " t. ! queue ! filesink location=/dev/null", FALSE },
    { "cudacanny ! " ENCODER, FALSE },
  };

  FOR_EACH (c, cases)
  {
    GstElement *pipeline = parse (
        "videotestsrc num-buffers=1 ! " SMALL ("NV12") " ! cudaresize name=ours width=64 ! %s",
        c->downstream);
    g_autoptr (GstElement) ours = gst_bin_get_by_name (GST_BIN (pipeline), "ours");

    fail_if (play (pipeline));
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (ours->srcpads->data);
    fail_unless_equals_int (
        gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory"),
        c->cuda_memory && on_cuda ());
    pipeline_free (pipeline);
  }
}
GST_END_TEST

GST_START_TEST (sources_are_asked_for_what_needs_no_work)
{
  static const Case cases[] = {
    { "cudaresize", NULL, RAW "format=BGR,width=100,height=60",
        RAW "format=BGR,width=100,height=60" },
    { "cudamirror video-direction=90l", NULL, RAW "format=Y42B,width=100,height=60",
        RAW "format=Y42B,width=60,height=100" },
    { "cudaresize crop-left=200", NULL, RAW "width=100,height=60", RAW "width=320,height=240" },
    { "cudawarpaffine", NULL, RAW "format=NV21,width=100,height=60",
        RAW "format=NV21,width=100,height=60" },
  };

  FOR_EACH (c, cases)
  {
    GstElement *pipeline = parse (
        "videotestsrc name=source num-buffers=1 ! %s ! %s ! fakesink", c->filter, c->downstream);
    g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
    g_autoptr (GstCaps) wanted = gst_caps_from_string (c->out);

    fail_if (play (pipeline));
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (source->srcpads->data);
    fail_unless (gst_caps_is_subset (caps, wanted), "%s", c->filter);
    pipeline_free (pipeline);
  }
}
GST_END_TEST

static gboolean
answer_with_own_caps (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_set_caps_result (query, gst_pad_get_element_private (pad));
  return GST_QUERY_TYPE (query) == GST_QUERY_CAPS;
}

/* As GstBaseSrc negotiates, for a source that has learnt its caps after it was linked. */
static gchar *
warning_for_source (const gchar *element, const gchar *description)
{
  GstElement *pipeline = parse ("queue name=queue ! %s ! fakesink", element);
  g_autoptr (GstCaps) caps = gst_caps_from_string (description);
  g_autoptr (GstPad) pad = gst_object_ref_sink (gst_pad_new ("src", GST_PAD_SRC));
  g_autoptr (GError) warning = NULL;

  gst_pad_link (pad, child (pipeline, "queue")->sinkpads->data);
  gst_pad_set_element_private (pad, caps);
  gst_pad_set_query_function (pad, answer_with_own_caps);
  gst_caps_unref (gst_pad_peer_query_caps (pad, caps));

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_WARNING);
  if (message)
    gst_message_parse_warning (message, &warning, NULL);
  pipeline_free (pipeline);
  return g_strdup (warning ? warning->message : "");
}

GST_START_TEST (a_source_with_nothing_usable_is_told_what_to_put_between)
{
  static const gchar *const elements[] = { "cudaresize", "cudatensor", "cudahog", "cudacombine",
    "cudacompare" };
  static const gchar *const cases[][2] = {
    { "video/x-raw(memory:NVMM),format=NV12", "nvvideoconvert" },
    { "video/x-raw(memory:GLMemory),format=RGBA", "gldownload" },
    { "video/x-raw(memory:DMABuf),format=DMA_DRM", "vapostproc" },
    { RAW "format=RGB16", "videoconvert" },
  };

  FOR_EACH (element, elements)
  {
    FOR_EACH (c, cases)
    {
      g_autofree gchar *warning = warning_for_source (*element, (*c)[0]);

      fail_unless (strstr (warning, (*c)[1]), "%s: \"%s\"", *element, warning);
    }

    g_autofree gchar *none =
        warning_for_source (*element, "video/x-raw(memory:GLMemory); video/x-raw");
    fail_unless_equals_string (none, "");
  }
}
GST_END_TEST

GST_START_TEST (other_memory_is_explained_only_if_the_source_has_no_choice)
{
  g_autoptr (GstHarness) harness = harness_new ("cudaresize", NULL, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      "video/x-raw(memory:GLMemory),format=RGBA,width=8,height=8,framerate=25/1");

  fail_if (gst_pad_peer_query_accept_caps (harness->srcpad, caps));
  assert_no_message (harness);
  gst_harness_set_src_caps (harness, gst_caps_ref (caps));
  assert_one_message (harness, GST_MESSAGE_WARNING, "memory:GLMemory", "gldownload");
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, sizes_from_caps_are_videoscales);
  tcase_add_test (tests, sizes_from_properties);
  tcase_add_test (tests, formats_and_colors);
  tcase_add_test (tests, an_encoder_gets_the_colorimetry_of_its_format);
  tcase_add_test (tests, letterbox_is_reported);
  tcase_add_test (tests, unsupported_caps_are_refused);
  tcase_add_test (tests, sink_pads_list_plain_caps_first);
  tcase_add_test (tests, memory_follows_downstreams_order);
  tcase_add_test (tests, a_gpu_encoder_gets_cuda_memory_whatever_its_order);
  tcase_add_test (tests, sources_are_asked_for_what_needs_no_work);
  tcase_add_test (tests, a_source_with_nothing_usable_is_told_what_to_put_between);
  tcase_add_test (tests, other_memory_is_explained_only_if_the_source_has_no_choice);
}
