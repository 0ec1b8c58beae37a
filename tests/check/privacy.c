/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever lies between a detector and cudaredact, what the detector would find never comes out. */
#include "tests/check/patch.h"

#define REDACT "cudaredact method=fill qos=false"
#define DETECT PATCH_TENSOR " ! cudatensorsplit name=detect class-names=Patch,other detect.src_0"

enum {
  RANDOM_CHAINS = 150
};

/* Links that keep a frame's regions on their objects. */
static const gchar *const healthy_links[] = {
  "queue",
  "tee",
  "identity drop-allocation=true",
  "videoconvert ! video/x-raw,format=RGBx",
  "videoconvert ! video/x-raw,format=NV12",
  "videoscale ! video/x-raw,width=256",
  "videoscale add-borders=false ! video/x-raw,width=200,height=200,pixel-aspect-ratio=1/1",
  "cudamirror",
  "cudamirror video-direction=auto",
  "cudamirror video-direction=90l",
  "cudaresize width=300 height=140",
  "cudaresize crop-left=6 crop-bottom=4",
  "cudawarpaffine angle=20",
  "cudaundistort camera-matrix=\"120 0 64 0 120 48 0 0 1\" dist-coeffs=\"-0.2 0 0 0\"",
  "cudadraw color=0xff303030 show-text=false",
  "cudamotion",
  "cudatensor source=regions width=8 height=8 max-batch-size=1 ! cudatensorsplit",
};

/* Links that can lose frames or regions, or misplace them. */
static const gchar *const risky_links[] = {
  "queue leaky=downstream max-size-buffers=1",
  "identity drop-probability=0.2",
  "videorate ! video/x-raw,framerate=40/1",
  "videoflip video-direction=90r",
  "videoflip video-direction=horiz",
  "videoconvert ! video/x-raw,format=I420 ! deinterlace mode=interlaced",
  "videoconvert ! video/x-raw,format=I420 ! deinterlace mode=interlaced method=greedyh",
  "videoconvert ! compositor background=black sink_0::xpos=30",
  "videoscale ! video/x-raw,width=400,height=100,pixel-aspect-ratio=1/1",
  "videocrop left=20",
  "videoconvert ! videobox left=-40",
  "cudawarpaffine angle=45 scale-x=0.5 scale-y=0.5 border-mode=reflect",
  "videoconvert ! jpegenc quality=100 ! jpegdec",
};

static void
append_random_links (GString *description, Random *random, gboolean is_healthy)
{
  for (gint count = random_int (random, 0, 4); count > 0; count--) {
    const gchar *link = is_healthy || one_in (random, 2)
        ? healthy_links[random_int (random, 0, G_N_ELEMENTS (healthy_links) - 1)]
        : risky_links[random_int (random, 0, G_N_ELEMENTS (risky_links) - 1)];

    if (can_build (link))
      g_string_append_printf (description, " ! %s ! identity", link);
  }
}

GST_START_TEST (nothing_shows_through_a_random_chain)
{
  static const gchar *const orientations[] = { NULL, NULL, "rotate-90", "rotate-180", "rotate-270",
    "flip-rotate-90" };
  gint whole_runs = 0;

  for (guint seed = 0; seed < RANDOM_CHAINS; seed++) {
    Random random = { seed };
    const gboolean is_healthy = seed % 2 == 1;
    g_autoptr (GString) description = g_string_new (PATCH_SOURCE " ! " PATCH_TENSOR);
    g_auto (Patch)
        patch = { orientations[random_int (&random, 0, G_N_ELEMENTS (orientations) - 1)] };

    patch.seeks = one_in (&random, 4);
    patch.resize_at = one_in (&random, 3) ? random_int (&random, 1, PATCH_FRAMES - 1) : 0;
    for (gint i = 1; !is_healthy && i < PATCH_FRAMES; i++)
      patch.answers[i] = one_in (&random, 4) ? random_int (&random, 1, PATCH_N_ANSWERS - 1) : 0;
    if (!is_healthy && one_in (&random, 4))
      g_string_append (description, " ! queue leaky=downstream max-size-buffers=1");
    g_string_append (description, " ! cudatensorsplit name=detect class-names=Patch,other");
    append_random_links (description, &random, is_healthy);
    g_string_append_printf (description, " ! " REDACT " labels=patch hold-time=%d ! " PATCH_SINK,
        one_in (&random, 2) ? 0 : 500000000);

    patch_play (&patch, description->str);
    fail_unless (patch.showing == 0, "seed %u: the patch shows in %d frames", seed, patch.showing);
    fail_unless (
        !is_healthy || (!patch.error && patch.frames == PATCH_FRAMES && patch.hidden_whole == 0),
        "seed %u: %d frames, %d hidden whole; %s; %s", seed, patch.frames, patch.hidden_whole,
        patch.error, patch.warning);
    whole_runs += !is_healthy && !patch.error;
  }
  fail_unless (whole_runs > RANDOM_CHAINS / 10, "only %d risky chains played", whole_runs);
}
GST_END_TEST

static void
play_chain (Patch *patch, const gchar *detector, const gchar *between, const gchar *redact)
{
  g_autofree gchar *description = g_strdup_printf (
      PATCH_SOURCE " ! %s ! %s ! " REDACT " %s ! " PATCH_SINK, detector, between, redact);

  patch_play (patch, description);
}

static void
assert_says (const gchar *message, const gchar *text, const gchar *other_text)
{
  fail_unless (message && strstr (message, text) && strstr (message, other_text),
      "\"%s\" lacks \"%s\" or \"%s\"", message, text, other_text);
}

GST_START_TEST (the_patch_shows_where_nothing_is_proved)
{
  g_auto (Patch) patch = { .has_no_detector = TRUE };

  play_chain (&patch, DETECT, "queue", "strict=false");
  fail_unless (!patch.error && patch.showing == PATCH_FRAMES);
}
GST_END_TEST

GST_START_TEST (a_chain_that_cannot_hide_is_an_error_that_names_the_cause)
{
  static const struct {
    const gchar *detector, *between, *redact, *cause, *advice;
  } cases[] = {
    { DETECT, "queue", "labels=patch,persons", "\"persons\"", "Patch, other" },
    { DETECT, "queue", "labels=0", "\"0\"", "Patch, other" },
    { PATCH_TENSOR " ! cudatensorsplit name=detect", "queue", "labels=patch", "detect",
        "class-names" },
    { DETECT,
        "cudatensor source=regions labels=patches ! cudatensorsplit name=second class-names=face",
        "labels=face", "\"patches\"", "Patch, other" },
    { DETECT,
        "videoflip video-direction=180 ! cudatensor source=regions ! cudatensorsplit name=second "
        "class-names=face",
        "labels=face", "videoflip", "cudamirror" },
    { DETECT, "cudamotion", "labels=blob", "\"blob\"", "motion, Patch" },
    { DETECT, "videoflip name=x video-direction=180", "", "x (videoflip)", "cudamirror" },
    { DETECT, "videoflip video-direction=180 ! cudamotion", "", "videoflip", "cudamirror" },
    { DETECT, "videoconvert ! video/x-raw,format=I420 ! deinterlace name=x mode=interlaced", "",
        "x (deinterlace)", "in front" },
    { DETECT, "videoconvert ! compositor name=x ! queue", "", "x (compositor)", "in front" },
    { DETECT,
        "videoscale name=x ! video/x-raw,width=400,height=100,pixel-aspect-ratio=1/1 ! cudamirror",
        "", "x (videoscale)", "cudaresize" },
    { DETECT, "cudawarpaffine angle=30 border-mode=wrap", "", "border-mode", "in front" },
    { DETECT, "cudablobs max-count=0", "labels=blob", "more was found", "" },
  };

  FOR_EACH (c, cases)
  {
    g_auto (Patch) patch = { 0 };

    if (!can_run (can_build (c->between), "GStreamer's good plugins"))
      continue;
    play_chain (&patch, c->detector, c->between, c->redact);
    fail_unless_equals_int (patch.frames, 0);
    assert_says (patch.error, c->cause, c->advice);
  }
}
GST_END_TEST

GST_START_TEST (a_splitter_without_a_model_is_an_error)
{
  g_auto (Patch) patch = { .has_no_detector = TRUE };

  play_chain (&patch, DETECT, "queue", "");
  fail_unless_equals_int (patch.frames, 0);
  assert_says (patch.error, "detect", "no callback");
}
GST_END_TEST

GST_START_TEST (a_frame_with_a_bad_row_is_hidden_whole)
{
  for (PatchAnswer answer = PATCH_GIVES_NAN; answer < PATCH_N_ANSWERS; answer++) {
    g_auto (Patch) patch = { .answers = { [3] = answer, [7] = answer } };

    play_chain (&patch, DETECT, "queue", "hold-time=0");
    fail_unless (!patch.error && patch.frames == PATCH_FRAMES && patch.showing == 0);
    fail_unless_equals_int (patch.hidden_whole, 2);
    assert_says (patch.warning, "hiding whole frames", "bad row");
  }
}
GST_END_TEST

GST_START_TEST (healthy_chains_that_look_doubtful_play)
{
  static const struct {
    const gchar *detector, *between, *redact;
  } cases[] = {
    { DETECT, "queue", "labels=\" PAT ch\"" },
    { DETECT, "queue", "labels=\",\"" },
    { PATCH_TENSOR " ! cudatensorsplit name=detect", "queue", "labels=0" },
    /* What the slot leaves out is hidden, and the patch starts there. */
    { PATCH_TENSOR " fit=crop ! cudatensorsplit name=detect", "cudamirror", "" },
    { "cudamotion ! videoflip video-direction=180 ! " DETECT, "queue", "labels=patch" },
    { DETECT, "videoconvert ! video/x-raw,format=I420 ! deinterlace", "" },
  };

  FOR_EACH (c, cases)
  {
    g_auto (Patch) patch = { 0 };

    if (!can_run (can_build (c->detector) && can_build (c->between), "GStreamer's good plugins"))
      continue;
    play_chain (&patch, c->detector, c->between, c->redact);
    fail_unless (!patch.error && !patch.warning, "%s; %s", patch.error, patch.warning);
    fail_unless (patch.frames == PATCH_FRAMES && patch.showing == 0 && patch.hidden_whole == 0,
        "of %d frames, %d show and %d are hidden whole", patch.frames, patch.showing,
        patch.hidden_whole);
  }
}
GST_END_TEST

/* The second branch of the funnel goes round the detector. */
GST_START_TEST (frames_that_go_round_the_detector_are_hidden_whole)
{
  g_auto (Patch) patch = { .has_no_detector = TRUE };

  patch_play (&patch,
      PATCH_SOURCE " ! tee name=t ! cudablobs ! funnel name=f ! " REDACT " ! " PATCH_SINK
                   " t. ! f.");
  fail_unless (!patch.error && patch.frames == 2 * PATCH_FRAMES && patch.showing == 0);
  fail_unless_equals_int (patch.hidden_whole, PATCH_FRAMES);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, nothing_shows_through_a_random_chain);
  tcase_add_test (tests, the_patch_shows_where_nothing_is_proved);
  tcase_add_test (tests, a_chain_that_cannot_hide_is_an_error_that_names_the_cause);
  tcase_add_test (tests, a_splitter_without_a_model_is_an_error);
  tcase_add_test (tests, a_frame_with_a_bad_row_is_hidden_whole);
  tcase_add_test (tests, healthy_chains_that_look_doubtful_play);
  tcase_add_test (tests, frames_that_go_round_the_detector_are_hidden_whole);
}
