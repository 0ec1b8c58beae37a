/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensor's values, slots, metas and limits, from files. */
#include <math.h>

#include "tests/check/rig.h"

#if HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define BYTES "type=uint8 layout=nhwc "
#define RGB_4X2 RAW "format=RGB,width=4,height=2,framerate=25/1"

/* Takes the frame. */
static GstBuffer *
slot_of (GstBuffer *tensor, guint slot, gsize slot_bytes)
{
  return gst_buffer_copy_region (
      tensor, GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, slot * slot_bytes, slot_bytes);
}

static gfloat
float_at (GstBuffer *buffer, gsize index)
{
  gfloat number;

  fail_unless_equals_int (gst_buffer_extract (buffer, 4 * index, &number, 4), 4);
  return number;
}

static void
assert_caps (Rig *rig, const gchar *expected)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->tensors.pad);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (expected);

  gst_check_caps_equal (caps, wanted);
}

GST_START_TEST (caps_and_size_follow_the_properties)
{
  static const struct {
    const gchar *properties, *caps;
    gsize size;
  } cases[] = {
    { "", "dims=<0,3,640,640>,type=float32", 3 * 640 * 640 * 4 },
    { "width=8 height=6 type=float16 layout=nhwc", "dims=<0,6,8,3>,type=float16", 6 * 8 * 3 * 2 },
    { "width=7 height=5 type=uint8 channels=gray batch-size=3", "dims=<3,1,5,7>,type=uint8", 105 },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (Rig) rig = rig_new (c->properties, NULL, FALSE);
    g_autofree gchar *caps = g_strconcat ("tensor/strided,dims-order=row-major,", c->caps, NULL);

    rig_add_camera (rig, 0, SMALL);
    rig_push_noise (rig, 0, 3);
    g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
    assert_caps (rig, caps);
    fail_unless_equals_int (gst_buffer_n_memory (tensor), 1);
    fail_unless_equals_uint64 (gst_buffer_get_size (tensor), c->size);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (tensor), 3 * FRAME);
  }
}
GST_END_TEST

GST_START_TEST (values_are_normalised_in_the_order_of_the_channels)
{
  static const gdouble mean[] = { 0.1, 0.2, 0.3 }, std[] = { 0.5, 0.25, 2 };
  static const guint8 border[] = { 0x30, 0x20, 0x10 };
  g_autoptr (GstBuffer) frame = noise_frame (RGB_4X2, 1);
  g_autoptr (GstBuffer) tensor = tensor_of ("width=4 height=3 fit=top-left channels=bgr "
                                            "mean=0.1,0.2,0.3 std=\"[0.5 0.25 2]\" "
                                            "border-color=0xff102030",
      RGB_4X2, gst_buffer_ref (frame));

  for (gint c = 0; c < 3; c++) {
    for (gint pixel = 0; pixel < 12; pixel++) {
      const gint code = pixel < 8 ? byte_at (frame, 3 * pixel + 2 - c) : border[c];

      fail_unless (
          fabs (float_at (tensor, c * 12 + pixel) - (code / 255.0 - mean[c]) / std[c]) < 1e-6);
    }
  }
}
GST_END_TEST

/* Away from black and white, where the order of clamping and filtering would show. */
static GstBuffer *
mild_frame (const gchar *caps)
{
  const GstVideoInfo info = info_of (caps);
  g_autofree gchar *description = g_strdup_printf (
      "cudaresize ! video/x-raw,format=%s ! identity", GST_VIDEO_INFO_NAME (&info));
  g_autofree gchar *rgb =
      g_strdup_printf (RAW "format=RGB,width=%d,height=%d,framerate=25/1", info.width, info.height);
  GstBuffer *frame = noise_frame (rgb, 5);
  GstMapInfo map;

  fail_unless (gst_buffer_map (frame, &map, GST_MAP_WRITE));
  for (gsize i = 0; i < map.size; i++)
    map.data[i] = 64 + map.data[i] / 2;
  gst_buffer_unmap (frame, &map);
  return process_once (description, rgb, frame);
}

GST_START_TEST (a_slot_is_what_cudaresize_gives)
{
  static const gchar *const formats[] = { "NV12", "I420", "YUY2", "P010_10LE", "BGRx", "GRAY8" };
  static const gchar *const filters[] = { "method=bilinear", "method=catrom", "antialias=false" };

  FOR_EACH (format, formats)
  {
    FOR_EACH (filter, filters)
    {
      g_autofree gchar *caps =
          g_strdup_printf (RAW "format=%s,width=150,height=86,framerate=25/1", *format);
      g_autofree gchar *properties = g_strconcat (BYTES "width=40 height=40 ", *filter, NULL);
      g_autofree gchar *resize = g_strconcat ("cudaresize border-color=0xff727272 ", *filter,
          " ! video/x-raw,format=RGB,width=40,height=40,pixel-aspect-ratio=1/1 ! identity", NULL);
      g_autoptr (GstBuffer) tensor = tensor_of (properties, caps, mild_frame (caps));
      g_autoptr (GstBuffer) picture = process_once (resize, caps, mild_frame (caps));

      fail_unless_equals_uint64 (gst_buffer_get_size (tensor), gst_buffer_get_size (picture));
      for (gsize i = 0; i < gst_buffer_get_size (tensor); i++)
        fail_unless (ABS (byte_at (tensor, i) - byte_at (picture, i)) <= 2, "%s %s: byte %zu",
            *format, *filter, i);
    }
  }
}
GST_END_TEST

GST_START_TEST (each_fit_says_where_the_picture_went)
{
  static const struct {
    const gchar *properties, *more_caps, *source, *content;
  } cases[] = {
    { "", "", "0,0,64,48", "0,4,32,24" },
    { "fit=top-left", "", "0,0,64,48", "0,0,32,24" },
    { "fit=stretch", "", "0,0,64,48", "0,0,32,32" },
    { "fit=crop", "", "8,0,48,48", "0,0,32,32" },
    { "fit=crop margin=-0.0625", "", "11,3,42,42", "0,0,32,32" },
    { "margin=0.5", "", "0,0,64,48", "0,4,32,24" },
    { "", ",pixel-aspect-ratio=3/2", "0,0,64,48", "0,8,32,16" },
    { "fit=crop", ",pixel-aspect-ratio=3/2", "16,0,32,48", "0,0,32,32" },
  };

  FOR_EACH (c, cases)
  {
    g_autofree gchar *properties = g_strconcat ("width=32 height=32 ", c->properties, NULL);
    g_autofree gchar *caps = g_strconcat (SMALL, c->more_caps, NULL);
    g_autoptr (GstBuffer) tensor = tensor_of (properties, caps, noise_frame (caps, 1));

    assert_fields (listed (tensor, "slots", 0),
        "frame=0,region-id=-1,source-rectangle=<%s>,content-rectangle=<%s>", c->source, c->content);
  }
}
GST_END_TEST

GST_START_TEST (a_mixed_batch_has_the_bytes_of_its_frames_alone_on_the_cpu)
{
  const gchar *const caps[] = { SMALL, RAW "format=BGRA,width=33,height=71",
    RAW "format=GRAY16_LE,width=1,height=1", RAW "format=UYVY,width=200,height=50",
    on_cuda () ? CUDA "format=I420,width=90,height=60" : RAW "format=I420,width=90,height=60" };
  g_autoptr (Rig) rig = rig_new ("width=24 height=20 type=float16 mean=0.5", NULL, FALSE);

  /* The slots go by the pads' numbers, and not by the order in which they were requested. */
  for (guint i = G_N_ELEMENTS (caps); i-- > 0;)
    rig_add_camera (rig, i, caps[i]);
  for (guint i = 0; i < G_N_ELEMENTS (caps); i++) {
    GstBuffer *frame = i % 2 ? noise_frame (caps[i], 0) : frame_offered_to (rig->cameras[i]);

    draw_noise (frame, i + 1);
    rig_push (rig, i, 0, frame);
  }

  g_autoptr (GstBuffer) batch = rig_pull (rig, &rig->tensors);
  assert_frames (batch, "0:0 1:0 2:0 3:0 4:0");
  for (guint i = 0; i < G_N_ELEMENTS (caps); i++) {
    g_autofree gchar *plain = g_strconcat ("video/x-raw", strchr (caps[i], ','), NULL);
    GstSample *sample =
        g_value_get_boxed (gst_structure_get_value (listed (batch, "frames", i), "sample"));

    assert_same (slot_of (batch, i, 24 * 20 * 3 * 2),
        tensor_of ("width=24 height=20 type=float16 mean=0.5 backend=cpu", plain,
            gst_buffer_copy_deep (gst_sample_get_buffer (sample))));
  }
}
GST_END_TEST

GST_START_TEST (files_wait_for_every_pad_and_lose_nothing)
{
  g_autoptr (Rig) rig = rig_new ("width=8 height=8", NULL, FALSE);
  static const gchar *const batches[] = { "0:0 1:0", "0:1 1:10", "0:2", "0:3", "0:4" };

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  for (guint i = 0; i < G_N_ELEMENTS (batches); i++) {
    rig_push_noise (rig, 0, i);
    rig_set_time (rig, (i + 1) * 100 * GST_SECOND);
    if (i < 2)
      rig_push_noise (rig, 1, 10 * i);
    else if (i < 4)
      rig_send (rig, 1, i == 2 ? gst_event_new_gap (2 * FRAME, FRAME) : gst_event_new_eos ());

    g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
    assert_frames (tensor, batches[i]);
  }
  rig_send (rig, 0, gst_event_new_eos ());
  rig_pull_end (rig, &rig->tensors);
  fail_unless_equals_uint64 (dropped_by (rig->tensor), 0);
}
GST_END_TEST

GST_START_TEST (a_batch_of_gaps_is_a_gap)
{
  g_autoptr (Rig) rig = rig_new ("", NULL, FALSE);

  rig_add_camera (rig, 0, SMALL);
  rig_send (rig, 0, gst_event_new_gap (2 * FRAME, FRAME));
  fail_unless_equals_uint64 (rig_pull_gap (rig, &rig->tensors), 2 * FRAME);
}
GST_END_TEST

GST_START_TEST (regions_become_slots)
{
  g_autoptr (Rig) rig =
      rig_new (BYTES "width=4 height=4 source=regions labels=car,bus fit=stretch", NULL, FALSE);
  const gchar *caps = RAW "format=RGB,width=20,height=16";
  g_autoptr (GstBuffer) frame = noise_frame (caps, 1);

  add_region (frame, "car", 7, 3, 5, 4, 4);
  add_region (frame, "person", 8, 0, 0, 4, 4);
  add_region (frame, "car", 9, 2, 2, 0, 4);
  add_region (frame, "car", 10, 20, 0, 4, 4);
  add_region (frame, "bus", 11, -2, 12, 6, 100);
  rig_add_camera (rig, 0, caps);
  rig_push (rig, 0, 0, gst_buffer_ref (frame));

  g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
  assert_fields (tensor_meta (tensor), "dims=<2,4,4,3>,type=uint8,ends-batch=true");
  assert_fields (listed (tensor, "slots", 0), "region-id=7,label=car,source-rectangle=<3,5,4,4>");
  assert_fields (listed (tensor, "slots", 1), "region-id=11,label=bus,source-rectangle=<0,12,4,4>");
  for (gsize i = 0; i < 48; i++) {
    fail_unless_equals_int (byte_at (tensor, i), byte_at (frame, (5 + i / 12) * 60 + 9 + i % 12));
    fail_unless_equals_int (byte_at (tensor, 48 + i), byte_at (frame, (12 + i / 12) * 60 + i % 12));
  }
}
GST_END_TEST

GST_START_TEST (a_margin_stays_within_the_cropped_frame)
{
  GstBuffer *frame = noise_frame (SMALL, 1);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (frame);

  crop->x = 10;
  crop->y = 8;
  crop->width = crop->height = 30;
  add_region (frame, "in", 1, 12, 20, 8, 4);
  add_region (frame, "just outside", 2, 40, 20, 8, 8);

  g_autoptr (GstBuffer) tensor = tensor_of ("source=regions margin=0.5", SMALL, frame);
  fail_unless_equals_int (count_listed (tensor, "slots"), 1);
  assert_fields (listed (tensor, "slots", 0), "source-rectangle=<10,18,14,8>");
}
GST_END_TEST

GST_START_TEST (a_frame_without_regions_is_still_listed)
{
  g_autoptr (GstBuffer) empty = tensor_of ("source=regions", SMALL, noise_frame (SMALL, 1));
  g_autoptr (GstBuffer) fixed = tensor_of (
      BYTES "source=regions batch-size=2 width=3 height=3", SMALL, noise_frame (SMALL, 1));

  assert_frames (empty, "0:0");
  assert_fields (tensor_meta (empty), "dims=<0,3,640,640>");
  fail_unless_equals_uint64 (gst_buffer_get_size (empty), 0);

  assert_frames (fixed, "0:0");
  fail_unless_equals_int (count_listed (fixed, "slots"), 0);
  for (gsize i = 0; i < 2 * 27; i++)
    fail_unless_equals_int (byte_at (fixed, i), 0x72);
}
GST_END_TEST

static GstBuffer *
frame_with_regions (guint count)
{
  GstBuffer *frame = noise_frame (SMALL, count);

  for (gint i = 0; i < (gint) count; i++)
    add_region (frame, "thing", i, i % 60, i % 40, 1 + i % 17, 1 + i % 13);
  return frame;
}

GST_START_TEST (a_thousand_regions_go_into_further_tensors)
{
  g_autoptr (Rig) rig = rig_new (BYTES "source=regions width=8 height=8", NULL, FALSE);
  g_autoptr (GstBuffer) at_once =
      tensor_of (BYTES "source=regions width=8 height=8 max-batch-size=1000", SMALL,
          frame_with_regions (1000));

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  rig_push (rig, 0, 0, frame_with_regions (1000));
  rig_push (rig, 1, 0, frame_with_regions (3));
  for (guint first = 0; first < 1000; first += 32) {
    g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
    const gboolean is_last = first == 992;

    assert_frames (tensor, is_last ? "0:0 1:0" : "0:0");
    assert_fields (tensor_meta (tensor), "dims=<%d,8,8,3>,ends-batch=%s", is_last ? 11 : 32,
        is_last ? "true" : "false");
    assert_fields (listed (tensor, "frames", 0), "first-slot=%u,total-slots=1000", first);
    for (guint i = 0; i < MIN (32, 1000 - first); i++) {
      assert_fields (listed (tensor, "slots", i), "frame=0,region-id=%u", first + i);
      assert_same (slot_of (tensor, i, 192), slot_of (at_once, first + i, 192));
    }
    if (is_last)
      assert_fields (listed (tensor, "slots", 8), "frame=1,region-id=0");
  }
}
GST_END_TEST

GST_START_TEST (a_bad_frame_is_dropped_and_the_other_cameras_go_on)
{
  g_autoptr (Rig) rig = rig_new ("source=regions width=4 height=4", NULL, FALSE);

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  for (guint i = 0; i < 5; i++) {
    rig_push (rig, 0, i,
        i < 2       ? gst_buffer_new_and_alloc (10)
            : i < 4 ? frame_with_regions (4097)
                    : frame_with_regions (1));
    rig_push_noise (rig, 1, i);

    g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
    g_autofree gchar *frames = g_strdup_printf ("%s1:%u", i < 4 ? "" : "0:4 ", i);
    assert_frames (tensor, frames);
  }
  rig_expect (rig, GST_MESSAGE_WARNING, "on sink_0, the buffer is too short");
  rig_expect (rig, GST_MESSAGE_WARNING, "on sink_0, the frame has more than 4096 regions");
  fail_unless_equals_uint64 (dropped_by (GST_PAD_PEER (rig->cameras[0])), 4);
  fail_unless_equals_uint64 (dropped_by (GST_PAD_PEER (rig->cameras[1])), 0);
}
GST_END_TEST

GST_START_TEST (a_foreign_frame_goes_back_at_once_and_its_copy_has_its_metas)
{
  g_autoptr (GstBuffer) owner = gst_buffer_new ();
  g_autoptr (GstBuffer) frame = frame_with_regions (2);
  g_autoptr (Rig) rig = rig_new ("", NULL, FALSE);

  gst_buffer_add_parent_buffer_meta (frame, owner);
  GST_BUFFER_PTS (frame) = FRAME;
  rig_add_camera (rig, 0, SMALL);
  fail_unless_equals_int (gst_pad_push (rig->cameras[0], gst_buffer_ref (frame)), GST_FLOW_OK);
  ASSERT_BUFFER_REFCOUNT (frame, "the frame", 1);
  ASSERT_MINI_OBJECT_REFCOUNT (gst_buffer_peek_memory (frame, 0), "its memory", 1);
  ASSERT_BUFFER_REFCOUNT (owner, "its parent", 2);

  g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
  GstSample *sample =
      g_value_get_boxed (gst_structure_get_value (listed (tensor, "frames", 0), "sample"));
  GstBuffer *copy = gst_sample_get_buffer (sample);
  fail_unless (have_same_bytes (copy, frame));
  fail_unless_equals_uint64 (GST_BUFFER_PTS (copy), FRAME);
  fail_unless_equals_int (
      gst_buffer_get_n_meta (copy, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 2);
  assert_fields (gst_caps_get_structure (gst_sample_get_caps (sample), 0), "format=NV12,width=64");
}
GST_END_TEST

GST_START_TEST (bad_settings_are_refused_before_any_frame)
{
  static const gchar *const cases[][2] = {
    { "width=16384 height=16384", "3072 MiB, and the limit is 1024 MiB" },
    { "batch-size=219", "batch-size 219" },
    { "std=0", "std" },
    { "mean=1,2", "mean" },
    { "mean=nan", "mean" },
    { "channels=gray mean=0.1,0.2,0.3", "channels=gray takes one number" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (Rig) rig = rig_new ((*c)[0], NULL, FALSE);

    fail_unless (GST_STATE (rig->tensor) < GST_STATE_PAUSED);
    rig_expect (rig, GST_MESSAGE_ERROR, (*c)[1]);
  }
}
GST_END_TEST

GST_START_TEST (what_is_not_honoured_gets_a_warning)
{
  static const gchar *const cases[][3] = {
    { "type=uint8 mean=0.5", "", "no effect on uint8" },
    { "mean=123.7,116.3,103.5", "", "divide" },
    { "labels=car", "", "without source=regions" },
    { "", ",pixel-aspect-ratio=1/2147483647", "square pixels" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (Rig) rig = rig_new ((*c)[0], NULL, FALSE);
    g_autofree gchar *caps = g_strconcat (SMALL, (*c)[1], NULL);

    rig_add_camera (rig, 0, caps);
    rig_push_noise (rig, 0, 0);
    gst_buffer_unref (rig_pull (rig, &rig->tensors));
    rig_expect (rig, GST_MESSAGE_WARNING, (*c)[2]);
  }
}
GST_END_TEST

static gsize
next_size (Rig *rig, guint number)
{
  rig_push_noise (rig, 0, number);

  g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
  return gst_buffer_get_size (tensor);
}

GST_START_TEST (settings_change_while_playing_if_downstream_follows)
{
  g_autoptr (Rig) rig = rig_new ("width=4 height=4 type=uint8", NULL, FALSE);

  rig->tensors.caps = gst_caps_from_string ("tensor/strided,type=uint8");
  rig_add_camera (rig, 0, SMALL);
  fail_unless_equals_uint64 (next_size (rig, 0), 48);

  g_object_set (rig->tensor, "width", 8, NULL);
  fail_unless_equals_uint64 (next_size (rig, 1), 96);
  assert_caps (rig, "tensor/strided,dims-order=row-major,dims=<0,3,4,8>,type=uint8");

  gst_util_set_object_arg (G_OBJECT (rig->tensor), "type", "float32");
  fail_unless_equals_uint64 (next_size (rig, 2), 96);
  rig_expect (rig, GST_MESSAGE_WARNING, "bad type: downstream does not take");

  g_object_set (rig->tensor, "std", "zero", NULL);
  rig_expect (rig, GST_MESSAGE_WARNING, "keeping the last good value");
  fail_unless_equals_uint64 (next_size (rig, 3), 96);
}
GST_END_TEST

GST_START_TEST (caps_that_downstream_refuses_are_an_error_that_names_them)
{
  g_autoptr (Rig) rig = rig_new ("", NULL, FALSE);

  rig->tensors.caps = gst_caps_from_string ("tensor/strided,type=uint8");
  rig_add_camera (rig, 0, SMALL);
  rig_push_noise (rig, 0, 0);
  rig_expect (rig, GST_MESSAGE_ERROR, "downstream does not take tensor/strided");
}
GST_END_TEST

GST_START_TEST (gstreamers_own_meta_describes_the_tensor)
{
#if HAVE_ANALYTICS && GST_CHECK_VERSION(1, 26, 0)
  g_autoptr (GstBuffer) buffer =
      tensor_of ("name=input width=8 height=6 type=float16", SMALL, noise_frame (SMALL, 1));
  GstTensorMeta *meta = gst_buffer_get_tensor_meta (buffer);

  fail_unless (meta && meta->num_tensors == 1);
  const GstTensor *tensor = meta->tensors[0];
  fail_unless_equals_string (g_quark_to_string (tensor->id), "input");
  fail_unless_equals_int (tensor->data_type, GST_TENSOR_DATA_TYPE_FLOAT16);
  fail_unless (tensor->num_dims == 4 &&
      memcmp (tensor->dims, (const gsize[]){ 1, 3, 6, 8 }, 4 * sizeof (gsize)) == 0);
  fail_unless (gst_buffer_peek_memory (tensor->data, 0) == gst_buffer_peek_memory (buffer, 0));
#else
  can_run (FALSE, "GStreamer 1.26");
#endif
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, caps_and_size_follow_the_properties);
  tcase_add_test (tests, values_are_normalised_in_the_order_of_the_channels);
  tcase_add_test (tests, a_slot_is_what_cudaresize_gives);
  tcase_add_test (tests, each_fit_says_where_the_picture_went);
  tcase_add_test (tests, a_mixed_batch_has_the_bytes_of_its_frames_alone_on_the_cpu);
  tcase_add_test (tests, files_wait_for_every_pad_and_lose_nothing);
  tcase_add_test (tests, a_batch_of_gaps_is_a_gap);
  tcase_add_test (tests, regions_become_slots);
  tcase_add_test (tests, a_margin_stays_within_the_cropped_frame);
  tcase_add_test (tests, a_frame_without_regions_is_still_listed);
  tcase_add_test (tests, a_thousand_regions_go_into_further_tensors);
  tcase_add_test (tests, a_bad_frame_is_dropped_and_the_other_cameras_go_on);
  tcase_add_test (tests, a_foreign_frame_goes_back_at_once_and_its_copy_has_its_metas);
  tcase_add_test (tests, bad_settings_are_refused_before_any_frame);
  tcase_add_test (tests, what_is_not_honoured_gets_a_warning);
  tcase_add_test (tests, settings_change_while_playing_if_downstream_follows);
  tcase_add_test (tests, caps_that_downstream_refuses_are_an_error_that_names_them);
  tcase_add_test (tests, gstreamers_own_meta_describes_the_tensor);
}
