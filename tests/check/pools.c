/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever neighbours do to a pool or its buffers, the next frames are right. */
#include <sys/mman.h>
#include <unistd.h>

#include "tests/check/support.h"

#define FRAME_CAPS "format=RGBA,width=64,height=48,framerate=25/1"
#define CAPS RAW FRAME_CAPS

enum {
  FRAMES = 8,
  ROW_BYTES = 64 * 4,
  ROWS = 48
};

typedef enum {
  FLIP,
  OFFSET,
  STRIDE,
  SIZE,
  FORMAT,
  NO_FORMAT,
  PLANES,
  ID,
  NO_META,
  SECOND_META,
  CROP,
  SHRINK,
  READ_ONLY,
  REPLACE,
  NO_MEMORY,
  N_EDITS
} Edit;

static void
edit (GstBuffer *buffer, Edit kind)
{
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (!meta)
    meta = gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_RGBA, 64, ROWS);
  switch (kind) {
    case FLIP:
      meta->offset[0] += (gsize) meta->stride[0] * (ROWS - 1);
      meta->stride[0] = -meta->stride[0];
      break;
    case OFFSET:
      meta->offset[0] = G_MAXSIZE - 3;
      break;
    case STRIDE:
      meta->stride[0] = 0;
      break;
    case SIZE:
      meta->width /= 2;
      break;
    case FORMAT:
      meta->format = 5000;
      break;
    case NO_FORMAT:
      meta->format = GST_VIDEO_FORMAT_UNKNOWN;
      break;
    case PLANES:
      meta->n_planes = 100;
      break;
    case ID:
      meta->id = 7;
      break;
    case NO_META:
      GST_META_FLAG_UNSET (meta, GST_META_FLAG_LOCKED);
      gst_buffer_remove_meta (buffer, &meta->meta);
      break;
    case SECOND_META:
      meta->id = 1;
      meta = gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_GRAY8, 4, 4);
      GST_META_FLAG_SET (meta, GST_META_FLAG_POOLED);
      break;
    case CROP: {
      GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

      crop->x = crop->width = crop->height = 40;
      GST_META_FLAG_SET (crop, GST_META_FLAG_POOLED);
      break;
    }
    case SHRINK:
      gst_buffer_resize (buffer, 16, 100);
      break;
    case READ_ONLY:
      GST_MINI_OBJECT_FLAG_SET (gst_buffer_peek_memory (buffer, 0), GST_MEMORY_FLAG_READONLY);
      break;
    case REPLACE:
      gst_buffer_replace_all_memory (
          buffer, gst_allocator_alloc (NULL, gst_buffer_get_size (buffer), NULL));
      GST_BUFFER_FLAGS (buffer) = 0; /* which hides that from the pool */
      break;
    default:
      gst_buffer_remove_all_memory (buffer);
  }
}

/* Takes the buffer, and returns its picture in the default layout. */
static GstBuffer *
picture_of (GstBuffer *buffer)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  const GstVideoInfo info = info_of (CAPS);
  GstBuffer *picture = noise_frame (CAPS, 0);
  GstVideoFrame from, to;

  fail_if (crop && (crop->x > 0 || crop->width != 64), "a crop is left over");
  fail_unless (gst_video_frame_map (&from, &info, buffer, GST_MAP_READ) &&
      gst_video_frame_map (&to, &info, picture, GST_MAP_WRITE));
  fail_unless (GST_VIDEO_FRAME_PLANE_STRIDE (&from, 0) > 0, "a flip is left over");
  gst_video_frame_copy (&to, &from);
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
  gst_buffer_unref (buffer);
  return picture;
}

static void
assert_mirrors (GstBuffer *output, guint seed)
{
  assert_same (picture_of (output), process_on_cpu ("cudamirror", CAPS, noise_frame (CAPS, seed)));
}

static void
check_edited_outputs (GstHarness *harness, Edit kind)
{
  for (guint i = 0; i < FRAMES; i++) {
    g_autoptr (GstBuffer) output = process (harness, noise_frame (CAPS, i));

    assert_mirrors (gst_buffer_ref (output), i);
    edit (output, kind);
  }
  assert_no_message (harness);
}

static const gchar *const both_memories[] = { CAPS, CUDA FRAME_CAPS };

GST_START_TEST (downstream_may_edit_our_buffers)
{
  for (gint memory = 0; memory <= on_cuda (); memory++) {
    for (Edit kind = 0; kind < N_EDITS; kind++) {
      g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, both_memories[memory]);

      check_edited_outputs (harness, kind);
    }
  }
}
GST_END_TEST

typedef struct {
  GstBufferPool *pool;
  guint min, max;
} Offer;

static GstPadProbeReturn
make_offer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  const Offer *offer = data;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool (query, offer->pool, 1, offer->min, offer->max);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static GstHarness *
harness_with_offer (const gchar *caps, Offer *offer)
{
  GstHarness *harness = harness_new ("cudamirror", NULL, NULL);

  gst_pad_add_probe (harness->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, make_offer, offer, NULL);
  gst_harness_set_src_caps_str (harness, caps);
  return harness;
}

GST_START_TEST (downstream_may_edit_the_buffers_of_its_own_pool)
{
  for (Edit kind = 0; kind < N_EDITS; kind++) {
    g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
    Offer offer = { pool, 2, 1 };
    g_autoptr (GstHarness) harness = harness_with_offer (CAPS, &offer);
    g_autoptr (GstBuffer) first = process (harness, noise_frame (CAPS, 0));

    fail_unless (on_cuda () || first->pool == pool);
    check_edited_outputs (harness, kind);
  }
}
GST_END_TEST

GST_START_TEST (no_frame_is_written_to_planes_that_overlap)
{
  const gchar *caps = RAW "format=I420,width=64,height=48,framerate=25/1";
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  Offer offer = { pool };
  g_autoptr (GstHarness) harness = harness_with_offer (caps, &offer);

  for (guint i = 0; i < FRAMES; i++) {
    g_autoptr (GstBuffer) output = process (harness, noise_frame (caps, i));
    GstVideoMeta *meta = gst_buffer_get_video_meta (output);

    assert_same (
        gst_buffer_ref (output), process_on_cpu ("cudamirror", caps, noise_frame (caps, i)));
    if (meta)
      meta->offset[2] = meta->offset[1] + 8;
  }
}
GST_END_TEST

static GstBufferPool *
offered_pool (GstHarness *harness, const gchar *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;

  if (gst_pad_peer_query (harness->srcpad, query))
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  return pool;
}

static GstBuffer *
drawn_frame (GstBufferPool *pool, guint seed)
{
  g_autoptr (GstBuffer) noise = noise_frame (CAPS, seed);
  const GstVideoInfo info = info_of (CAPS);
  GstBuffer *buffer = NULL;
  GstVideoFrame frame;

  fail_unless (gst_buffer_pool_set_active (pool, TRUE) &&
      gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) == GST_FLOW_OK &&
      gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));
  for (gint y = 0; y < ROWS; y++)
    gst_buffer_extract (noise, (gsize) y * ROW_BYTES, sample_address (&frame, 0, 0, y), ROW_BYTES);
  gst_video_frame_unmap (&frame);
  return buffer;
}

/* Every other frame is edited before it comes. It may be dropped, but the next one is right. */
GST_START_TEST (upstream_may_edit_the_buffers_that_we_offer)
{
  for (gint memory = 0; memory <= on_cuda (); memory++) {
    for (Edit kind = 0; kind < N_EDITS; kind++) {
      g_autoptr (GstHarness) harness = harness_new ("cudamirror", both_memories[memory], NULL);
      g_autoptr (GstBufferPool) pool = offered_pool (harness, both_memories[memory]);

      for (guint i = 0; i < FRAMES; i++) {
        assert_mirrors (process (harness, drawn_frame (pool, i)), i);

        GstBuffer *edited = drawn_frame (pool, i);
        edit (edited, kind);
        fail_unless_equals_int (gst_harness_push (harness, edited), GST_FLOW_OK);
        g_autoptr (GstBuffer) output = gst_harness_try_pull (harness);
        if (kind == ID || kind == NO_META || kind == READ_ONLY)
          assert_mirrors (g_steal_pointer (&output), i);
      }
      gst_buffer_pool_set_active (pool, FALSE);
    }
  }
}
GST_END_TEST

GST_START_TEST (our_pools_refuse_caps_that_they_cannot_hold)
{
  static const gchar *const unfit[] = { "format=RGBA,width=[1,9],height=8",
    "format=RGBA,width=0,height=0", "format=Y41B,width=48,height=8",
    "format=Y444_16LE,width=32768,height=32768", "format=RGBA,width=2000000000,height=1" };

  for (gint memory = 0; memory <= on_cuda (); memory++) {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", both_memories[memory], NULL);
    g_autoptr (GstBufferPool) pool = offered_pool (harness, both_memories[memory]);

    FOR_EACH (fields, unfit)
    {
      g_autofree gchar *text = g_strconcat (memory ? CUDA : RAW, *fields, NULL);
      g_autoptr (GstCaps) caps = gst_caps_from_string (text);
      GstStructure *config = gst_buffer_pool_get_config (pool);

      gst_structure_set (config, "caps", GST_TYPE_CAPS, caps, NULL);
      fail_if (gst_buffer_pool_set_config (pool, config), "%s", text);
      fail_if (offered_pool (harness, text), "%s", text);
    }
    assert_mirrors (process (harness, drawn_frame (pool, 1)), 1);
    assert_no_message (harness);
    gst_buffer_pool_set_active (pool, FALSE);
  }
}
GST_END_TEST

static gpointer
refuse_map (GstMemory *memory, gsize size, GstMapFlags flags)
{
  return NULL;
}

GST_START_TEST (a_frame_that_cannot_be_read_is_dropped)
{
  enum {
    NO_ALLOCATOR,
    NOT_MAPPABLE,
    MAP_FAILS,
    N_CAUSES
  };

  for (gint cause = 0; cause < N_CAUSES; cause++) {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
    g_autoptr (GstBuffer) bad = noise_frame (CAPS, 0);
    GstMemory *memory = gst_buffer_peek_memory (bad, 0);
    GstAllocator *allocator = memory->allocator;
    const GstMemoryMapFunction map = allocator->mem_map;

    assert_mirrors (process (harness, noise_frame (CAPS, 1)), 1);
    if (cause == NO_ALLOCATOR)
      memory->allocator = NULL;
    else if (cause == NOT_MAPPABLE)
      GST_MINI_OBJECT_FLAG_SET (memory, GST_MEMORY_FLAG_NOT_MAPPABLE);
    else
      allocator->mem_map = refuse_map;
    fail_unless_equals_int (gst_harness_push (harness, gst_buffer_ref (bad)), GST_FLOW_OK);
    memory->allocator = allocator;
    allocator->mem_map = map;
    assert_one_message (harness, GST_MESSAGE_WARNING, "map", "dropping");
    assert_mirrors (process (harness, noise_frame (CAPS, 2)), 2);
  }
}
GST_END_TEST

GST_START_TEST (a_frame_may_come_in_pieces)
{
  g_autoptr (GstBuffer) whole = noise_frame (CAPS, 1);
  const GstBufferCopyFlags deep = GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP;

  assert_mirrors (process_once ("cudamirror", CAPS,
                      gst_buffer_append (gst_buffer_copy_region (whole, deep, 0, 1001),
                          gst_buffer_copy_region (whole, deep, 1001, -1))),
      1);
}
GST_END_TEST

GST_START_TEST (the_allocator_of_a_frame_gives_any_size)
{
  g_autoptr (GstBuffer) output = process_once ("cudamirror", CAPS, noise_frame (CAPS, 1));
  g_autoptr (GstBuffer) other =
      gst_buffer_new_allocate (gst_buffer_peek_memory (output, 0)->allocator, 100, NULL);

  fail_unless_equals_int (gst_buffer_memset (other, 0, 1, 100), 100);
}
GST_END_TEST

/* As libav does, which keeps each frame mapped and so makes GStreamer copy it. */
GST_START_TEST (a_decoder_gets_room_around_its_frames)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstBuffer) frame = NULL;
  const GstVideoInfo info = info_of (CAPS);
  GstVideoAlignment room = { 2, 3, 5, 7, { 63 } };
  GstVideoFrame open, noise;

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (gst_buffer_pool_has_option (pool, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT));
  for (gint absurd = 1; absurd >= 0; absurd--) {
    GstStructure *config = gst_buffer_pool_get_config (pool);

    room.padding_bottom = absurd ? G_MAXINT : 3;
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
    gst_buffer_pool_config_set_video_alignment (config, &room);
    fail_unless_equals_int (gst_buffer_pool_set_config (pool, config), !absurd);
  }
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  gst_buffer_pool_acquire_buffer (pool, &frame, NULL);
  fail_unless_equals_int (gst_buffer_get_video_meta (frame)->stride[0], 384);
  fail_unless (gst_buffer_get_video_meta (frame)->offset[0] >= 2 * 384 + 5 * 4);
  fail_unless_equals_int (gst_buffer_get_size (frame), (2 + ROWS + 3) * 384);

  g_autoptr (GstBuffer) picture = noise_frame (CAPS, 1);
  fail_unless (gst_video_frame_map (&open, &info, frame, GST_MAP_READWRITE));
  fail_unless (gst_video_frame_map (&noise, &info, picture, GST_MAP_READ));
  gst_video_frame_copy (&open, &noise);
  gst_video_frame_unmap (&noise);

  GstBuffer *copies[] = { gst_buffer_copy (frame), gst_buffer_copy (frame) };
  memset (open.map[0].data, 0, open.map[0].size);
  gst_video_frame_unmap (&open);
  assert_same (
      process (harness, copies[0]), process_on_cpu ("cudamirror", CAPS, gst_buffer_ref (picture)));
  assert_same (process_on_cpu ("cudamirror", CAPS, copies[1]),
      process_on_cpu ("cudamirror", CAPS, gst_buffer_ref (picture)));
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST

/* malloc() maps the first frame of a size too, and only keeps the later ones. */
GST_START_TEST (a_freed_frame_goes_back_to_the_kernel)
{
  const gchar *caps = RAW "format=RGBA,width=640,height=480,framerate=25/1";
  g_autoptr (GstBuffer) input = noise_frame (caps, 1);

  for (gint round = 0; round < 3; round++) {
    GstBuffer *frame = process_on_cpu ("cudamirror", caps, gst_buffer_ref (input));
    GstMapInfo map;
    guint8 is_resident;

    fail_unless (gst_buffer_map (frame, &map, GST_MAP_READ));
    guint8 *page = map.data - (guintptr) map.data % getpagesize ();
    gst_buffer_unmap (frame, &map);
    fail_unless (mincore (page, 1, &is_resident) == 0 && is_resident);
    gst_buffer_unref (frame);
    fail_unless (mincore (page, 1, &is_resident) != 0 || !is_resident);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_decoder_gets_room_around_its_frames);
  tcase_add_test (tests, downstream_may_edit_our_buffers);
  tcase_add_test (tests, downstream_may_edit_the_buffers_of_its_own_pool);
  tcase_add_test (tests, no_frame_is_written_to_planes_that_overlap);
  tcase_add_test (tests, upstream_may_edit_the_buffers_that_we_offer);
  tcase_add_test (tests, our_pools_refuse_caps_that_they_cannot_hold);
  tcase_add_test (tests, a_frame_that_cannot_be_read_is_dropped);
  tcase_add_test (tests, a_frame_may_come_in_pieces);
  tcase_add_test (tests, the_allocator_of_a_frame_gives_any_size);
  tcase_add_test (tests, a_freed_frame_goes_back_to_the_kernel);
}
